
#include "scenarios/asked.h"

namespace runnerwatch::test {
namespace {

Names fields_of(const boost::json::value& rows, const char* key) {
  Names all;
  for (const auto& row : rows.as_array()) all.push_back(field(row, key));
  std::ranges::sort(all);
  return all;
}

}  // namespace

TEST_CASE_METHOD(Stored, "machines with overlapping labels are a row each, with short titles and all of the jobs") {
  const sim::Labels common{"self-hosted", "Linux", "X64", "persistent-cache", "threadripper"};
  const auto with = [&](const sim::Labels& own) {
    sim::Labels all = common;
    all.insert(all.end(), own.begin(), own.end());
    return all;
  };
  sim::Runner& lone = world.add_runner("shark-10", with({"rdna3", "gfx1100"}));
  for (const char* name : {"shark-20", "shark-21"}) world.add_runner(name, with({"mi300"}));
  run_for(1min);
  for (const sim::Labels& asked : std::vector<sim::Labels>{{"rdna3"}, {"gfx1100", "Linux"}, {"persistent-cache"}}) {
    world.finish(world.start(world.queue(asked), lone));
    world.finish(world.queue(asked, 20min), "cancelled");
  }
  lone.online = false;
  run_for(10min);
  const auto pools = boost::json::parse(get("/api/v1/report")).at("pools");
  CHECK(fields_of(pools, "title") == Names{"mi300", "shark-10"});
  CHECK(std::stoi(field(pools.at(0), "jobs")) + std::stoi(field(pools.at(1), "jobs")) >= 3);
  for (const auto& pool : pools.as_array()) CHECK_CONTAINS(field(pool.at("sizing"), "advice"), "no advice yet");
  CHECK_LACKS(field(incident("heartbeat_lost"), "summary"), "threadripper");
  CHECK(field(incident("heartbeat_lost"), "pool") ==
        "gfx1100,linux,persistent-cache,rdna3,self-hosted,threadripper,x64");
  CHECK_CONTAINS(ask("POST", "/api/v1/silences", R"({"for": "1h", "reason": "x", "pool": "shark-10"})").body,
                 R"("warnings":[])");
}

TEST_CASE_METHOD(Stored, "a label with a comma is one label, after a restart too") {
  world.add_runner("metal-1", gpu);
  world.queue({"self-hosted,gpu"});
  run_for(queue_bound);
  crash();
  run_for(2min);
  CHECK(field(incident("queue_starved"), "cause") == "no_matching_runner");
  CHECK(field(incident("queue_starved"), "runs_on") == "self-hosted\\,gpu");
  CHECK_CONTAINS(transcript_of(slack).at(0), "is one label");
  CHECK(slack.messages.size() == 1);
}

TEST_CASE_METHOD(Scenario, "labels that an autoscaler makes up for each job are one pool") {
  const std::string form = GENERATE("ec2-{:08x}", "{:08x}", "cirun-gpu--{}");
  world.repo("app");
  run_for(1min);
  for (std::uint64_t wave = 0; wave < 20; ++wave) {
    std::vector<sim::Job*> jobs;
    for (std::uint64_t n = 1; n <= 5; ++n) {
      const auto number = static_cast<std::uint32_t>(stable_hash(std::to_string(wave * 5 + n))) | 0x80000000U;
      const sim::Labels labels{"self-hosted", fmt::format(fmt::runtime(form), number)};
      jobs.push_back(&world.start(world.queue(labels), world.add_machine(labels)));
    }
    run_for(2min);
    for (sim::Job* job : jobs) world.finish(*job);
  }
  run_for(10min);
  const Names pools = fields_of(boost::json::parse(get("/api/v1/status")).at("pools"), "name");
  REQUIRE(pools.size() == 1);
  CHECK_CONTAINS(pools.front(), "*");
  CHECK(std::ranges::count(get("/metrics"), '\n') < 1500);
  CHECK(hook.messages.empty());
}

TEST_CASE_METHOD(Scenario, "numbered labels of machines that stay are not taken for made-up ones") {
  std::vector<sim::Runner*> boards(15);
  for (std::size_t n = 0; n < boards.size(); ++n)
    boards[n] = &world.add_runner(fmt::format("metal-{}", n), {fmt::format("board-{}", 1000 + n)});
  run_for(1min);
  for (sim::Runner* board : boards) world.finish(world.start(world.queue(board->labels), *board));
  run_for(10min);
  CHECK(boost::json::parse(get("/api/v1/status")).at("pools").as_array().size() == boards.size());
}

TEST_CASE_METHOD(Asked, "a renamed autoscaled pool keeps its past cost, though it has no runner just now") {
  options.policy.pools = {{.name = "old", .labels = fleet::Labels(spot), .ephemeral = true, .cost_per_hour = 10}};
  run_for(1min);
  play_waves(*this, 5min);
  options.policy.pools[0].name = "new";
  reload();
  run_for(2min);
  const auto pools = json("report").at("pools").as_array();
  REQUIRE(pools.size() == 1);
  CHECK(pools[0].at("cost").as_double() > 9);
}

}  // namespace runnerwatch::test
