#include "accuracy/fleets.h"

#include <fmt/format.h>

namespace runnerwatch::accuracy {
namespace {

using Scaler = Pool::Scaler;

Pool& add_pool(Stage& stage, const std::string& key, double load, Scaler scaler) {
  return stage.pools.emplace_back(Pool{.key = key,
                                       .name = key,
                                       .asked = {"self-hosted", key},
                                       .offered = {"self-hosted", "Linux", key},
                                       .queue = key,
                                       .load = load,
                                       .scaler = scaler});
}

void add_static_machines(Stage& stage, Pool& pool, int count) {
  for (int n = 1; n <= count; ++n)
    pool.machines.push_back(&stage.world.add_runner(fmt::format("{}-{}", pool.key, n), pool.offered));
}

void add_static_pools(Stage& stage, fleet::Policy& policy) {
  add_static_machines(stage, add_pool(stage, "build", 5, Scaler::none), 12);
  Pool& gpu = add_pool(stage, "gpu", 1, Scaler::none);
  gpu.min_online = 3;
  add_static_machines(stage, gpu, 5);
  policy.pools.push_back({.name = "build", .labels = fleet::Labels({"build"}), .detect = policy.detect});
  policy.pools.push_back({.name = "gpu", .labels = fleet::Labels({"gpu"}), .min_online = 3, .detect = policy.detect});
}

void add_spot_pool(Stage& stage, fleet::Policy& policy) {
  Pool& pool = add_pool(stage, "spot", 40, Scaler::machines);
  pool.loss_rate = 0.004;
  fleet::PoolRule& rule = policy.pools.emplace_back(
      fleet::PoolRule{.name = "spot", .labels = fleet::Labels({"spot"}), .ephemeral = true, .detect = policy.detect});
  // At night it runs 40 jobs in a failure_window, so one ordinary loss is already above the default 2%.
  rule.detect.lost_share = pool.lost_share = 0.1;
  rule.detect.lost_share_critical = 0.25;
}

// Nothing is configured for it.
Pool& add_plain_machines(Stage& stage, const std::string& label, double load) {
  Pool& pool = add_pool(stage, label, load, Scaler::machines);
  pool.name = "linux,self-hosted," + label;
  pool.queue = "self-hosted," + label;
  return pool;
}

void add_machines_for_each_run(Stage& stage) {
  Pool& pool = add_pool(stage, "per-run", 4, Scaler::machines);
  pool.name = pool.queue = "runs-on=*/family=m7";
  pool.asked = pool.offered = {pool.name};
}

// Five machines of two sorts, and a third queue for any of them. Nothing is configured.
void add_crowded_pools(Stage& stage) {
  const auto add = [&](const std::string& label, double load, int machines) -> Pool& {
    Pool& pool = add_pool(stage, label, load, Scaler::none);
    pool.offered.emplace_back("amd");
    pool.name = fleet::Labels(pool.offered).joined();
    pool.queue = fleet::Labels(pool.asked).joined();
    pool.is_crowded = true;
    add_static_machines(stage, pool, machines);
    return pool;
  };
  const Pool& first = add("w7900", 1.6, 2);
  const Pool& second = add("mi300", 2.2, 3);
  Pool& any = add("amd", 1, 0);
  for (const Pool* pool : {&first, &second}) std::ranges::copy(pool->machines, std::back_inserter(any.borrowed));
  stage.faults.push_back({.kind = "pool_undersized",
                          .began = stage.world.now,
                          .earliest = stage.world.now,
                          .outlasts = false,
                          .has_a_length = false});
}

// Queues that nothing serves, for the faults to use.
void add_dead_ends(Stage& stage) {
  stage.world.groups[2] = {2, "Release", {{"app"}}};
  stage.world.add_runner("signer", {"release"}).group = 2;
  stage.pools.push_back({.key = "release", .asked = {"release"}, .queue = "release", .dead_end = "group_denied"});
  stage.pools.push_back(
      {.key = "typo", .asked = {"self-hosted", "lnux"}, .queue = "lnux,self-hosted", .dead_end = "no_matching_runner"});
  stage.pools.push_back({.key = "(group)", .queue = "(group)", .dead_end = "unknown"});
}

}  // namespace

void build_fleet(Stage& stage, fleet::Policy& policy, std::uint64_t seed) {
  const auto has = [&](std::string_view sort) { return sort_of_fleet(seed) == sort || sort_of_fleet(seed) == "mixed"; };
  stage.world.lists_versions = stage.chance(0.5);
  policy.detect.ignore_labels = {"vendor-*"};
  if (has("static")) add_static_pools(stage, policy);
  if (has("scale set")) add_pool(stage, "cpu4", 8, Scaler::scale_set).asked = {"cpu4"};
  if (has("spot")) add_spot_pool(stage, policy);
  if (has("machines")) add_plain_machines(stage, "vm", 8);
  if (sort_of_fleet(seed) == "machines") {
    add_static_machines(stage, add_plain_machines(stage, "shared", 5), 2);
    add_machines_for_each_run(stage);
  }
  if (sort_of_fleet(seed) == "crowded") add_crowded_pools(stage);
  add_dead_ends(stage);
  for (const char* name : {"api", "web"}) stage.world.repo(name);
  for (int n = 0; n < 10; ++n) stage.world.repo(fmt::format("quiet-{}", n));
}

}  // namespace runnerwatch::accuracy
