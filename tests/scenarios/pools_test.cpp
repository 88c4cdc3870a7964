#include "scenarios/common.h"

namespace runnerwatch::test {
namespace {

fleet::PoolRule& configure_gpu(Scenario& scenario) {
  return scenario.options.policy.pools.emplace_back(fleet::PoolRule{.name = "gpu", .labels = fleet::Labels({"gpu"})});
}

}  // namespace

TEST_CASE_METHOD(Scenario, "a pool below min_online is told once: as a critical loss, or else as degraded") {
  configure_gpu(*this).min_online = 3;
  const auto runners = add_runners(world, 3, gpu);
  run_for(1min);
  runners[0]->online = false;
  run_for(20min);
  CHECK(field(incident("heartbeat_lost"), "severity") == "critical");
  CHECK(field(incident("pool_degraded"), "caused_by") == field(incident("heartbeat_lost"), "id"));
  CHECK(slack.messages.size() == 1);

  SECTION("it returns") {
    runners[0]->online = true;
    run_for(10min);
    CHECK(slack.messages.size() == 2);
  }
  SECTION("it is deleted, and later replaced") {
    world.remove(*runners[0]);
    run_for(10min);
    CHECK(hook.incidents("firing", "pool_degraded").size() == 1);
    CHECK(field(incident("pool_degraded"), "summary") == "2 runners are online in gpu, which needs 3");
    world.add_runner("replacement", gpu);
    run_for(5min);
    CHECK(field(resolved(*this, "pool_degraded"), "resolution") == "recovered");
  }
  CHECK(incidents().empty());
}

TEST_CASE_METHOD(Scenario, "a configured pool that has never had a runner is degraded, unless it scales from zero") {
  fleet::PoolRule& rule = configure_gpu(*this);
  const bool scales = GENERATE(false, true);
  rule.ephemeral = scales;
  rule.min_online = scales ? 0 : 1;
  run_for(10min);
  CHECK(incidents("pool_degraded").size() == rule.min_online);
  world.queue(gpu);
  run_for(queue_bound);
  CHECK(field(incident("queue_starved"), "cause") == (scales ? "not_scaling" : "no_matching_runner"));
  CHECK(field(incident("queue_starved"), "pool") == "gpu");
}

TEST_CASE_METHOD(Scenario, "a watched repository is not degraded when its organisation has the runners") {
  options.policy.orgs = {};
  options.policy.repos = {"acme/app"};
  configure_gpu(*this).min_online = 1;
  sim::Runner& runner = world.add_runner("dgx-1", gpu);
  run_for(10min);
  CHECK(incidents().empty());
  world.remove(runner);
  run_for(10min);
  CHECK(field(incident("pool_degraded"), "scope") == "acme");
}

TEST_CASE_METHOD(Scenario, "a pool's own thresholds hold for it alone") {
  fleet::PoolRule& rule = options.policy.pools.emplace_back(fleet::PoolRule{.name = "dgx", .runners = "DGX-*"});
  rule.detect.queue_wait = 2h;
  rule.detect.offline_after = 1min;
  rule.detect.latest_version = fleet::Version{2, 300, 0};
  rule.detect.disable = {"runner_stuck"};
  sim::Runner& dgx = world.add_runner("dgx-1", gpu);
  dgx.busy = true;
  dgx.version = "2.300.0";
  world.queue(gpu);
  run_for(2h - 1min);
  CHECK(hook.messages.empty());
  run_for(2min);
  CHECK(field(incident("queue_starved"), "pool") == "dgx");
  dgx.online = false;
  CHECK(time_to("heartbeat_lost") <= 1min + 90s);
}

TEST_CASE_METHOD(Scenario, "a queue that several configured pools serve belongs to the first") {
  for (const char* name : {"west", "east"}) {
    options.policy.pools.push_back({.name = name, .runners = fmt::format("{}-*", name)});
    world.add_runner(fmt::format("{}-1", name), gpu).busy = true;
  }
  world.queue(gpu);
  run_for(queue_bound);
  CHECK(field(incident("queue_starved"), "pool") == "west");
}

TEST_CASE_METHOD(Scenario, "one scale set of a configured pool can be the one that isn't scaling") {
  options.policy.pools.push_back({.name = "k8s", .runners = "*-runner-*", .ephemeral = true});
  world.start(world.queue({"small"}), world.add_pod("small"));
  world.finish(world.start(world.queue({"large"}), world.add_pod("large")));
  world.queue({"large"});
  run_for(queue_bound);
  CHECK(field(incident("queue_starved"), "cause") == "not_scaling");
}

TEST_CASE_METHOD(Scenario, "a disabled kind is never raised") {
  options.policy.detect.disable = {"never_online", "queue_starved"};
  world.add_runner("metal-1").online = false;
  world.queue(gpu);
  run_for(1h);
  CHECK(incidents().empty());
}

TEST_CASE_METHOD(Scenario, "in off hours offline is expected, and offline_after counts from their end") {
  fleet::PoolRule& rule = configure_gpu(*this);
  rule.min_online = 1;
  rule.off_hours = {{.days = 0b1, .from = 19h, .to = 7h, .timezone = "Europe/Berlin"}};
  sim::Runner& runner = world.add_runner("dgx-1", gpu);
  run_for(8h + 58min);  // Until 18:58 on Monday in Berlin.
  runner.online = false;
  run_for(12h + 2min + 4min);
  CHECK(hook.messages.empty());
  CHECK(incidents().empty());
  CHECK(time_to("heartbeat_lost") <= 2min);
}

TEST_CASE_METHOD(Scenario, "off hours don't close an incident that was open before them") {
  configure_gpu(*this).off_hours = {{.days = 0b1, .from = 10h, .to = 20h}};
  sim::Runner& runner = world.add_runner("dgx-1", gpu);
  run_for(1min);
  runner.online = false;
  run_for(3h);
  CHECK(hook.incidents("resolved", "heartbeat_lost").empty());
  CHECK(incidents("heartbeat_lost").size() == 1);
}

}  // namespace runnerwatch::test
