#include "accuracy/fleets.h"

#include <fmt/format.h>

namespace runnerwatch::accuracy {
namespace {

void add_static_pool(Stage& stage, const std::string& name, int machines, double load) {
  Pool& pool = stage.pools.emplace_back(Pool{name, {"self-hosted", name}, name, load});
  for (int n = 1; n <= machines; ++n)
    pool.machines.push_back(&stage.world.add_runner(fmt::format("{}-{}", name, n), {"self-hosted", "Linux", name}));
}

// Queues that nothing serves, for the faults to use.
void add_dead_ends(Stage& stage) {
  stage.world.groups[2] = {2, "Release", {{"app"}}};
  stage.world.add_runner("signer", {"release"}).group = 2;
  stage.pools.push_back({.name = "release", .asked = {"release"}, .queue = "release", .halted = true});
  stage.pools.push_back(
      {.name = "typo", .asked = {"self-hosted", "lnux"}, .queue = "lnux,self-hosted", .halted = true});
  stage.pools.push_back({.name = "(group)", .queue = "(group)", .halted = true});
}

}  // namespace

void build_fleet(Stage& stage, fleet::Policy& policy, std::uint64_t seed) {
  const auto sort = seed % 4;
  const bool mixed = sort == 3;
  stage.world.lists_details = stage.chance(0.75);
  policy.detect.ignore_labels = {"vendor-*"};
  if (sort == 0 || mixed) {
    add_static_pool(stage, "build", 12, 5);
    add_static_pool(stage, "gpu", 5, 1);
    policy.pools.push_back({.name = "build", .labels = fleet::Labels({"build"}), .detect = policy.detect});
    policy.pools.push_back({.name = "gpu", .labels = fleet::Labels({"gpu"}), .min_online = 3, .detect = policy.detect});
  }
  if (sort == 1 || mixed) {
    stage.pools.push_back(
        {.name = "cpu4", .asked = {"cpu4"}, .queue = "cpu4", .load = 8, .autoscaled = true, .scale_set = true});
  }
  if (sort == 2 || mixed) {
    stage.pools.push_back({.name = "spot",
                           .asked = {"self-hosted", "spot"},
                           .queue = "spot",
                           .load = 40,
                           .autoscaled = true,
                           .loss_rate = 0.004});
    fleet::PoolRule& rule = policy.pools.emplace_back(
        fleet::PoolRule{.name = "spot", .labels = fleet::Labels({"spot"}), .ephemeral = true, .detect = policy.detect});
    // At night it runs 40 jobs in a failure_window, so one ordinary loss is already above the default 2%.
    rule.detect.lost_share = 0.1;
    rule.detect.lost_share_critical = 0.25;
  }
  add_dead_ends(stage);
  for (const char* name : {"api", "web"}) stage.world.repo(name);
  for (int n = 0; n < 10; ++n) stage.world.repo(fmt::format("quiet-{}", n));
}

}  // namespace runnerwatch::accuracy
