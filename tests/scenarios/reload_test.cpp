#include "scenarios/common.h"

namespace runnerwatch::test {

TEST_CASE_METHOD(Scenario, "a reload keeps incidents, counters and ETags, and tells only a new receiver") {
  sim::Runner& runner = world.add_runner("metal-1");
  add_repos(world, 20);
  run_for(1min);
  world.finish(world.start(world.queue({"linux"}), runner));
  runner.online = false;
  run_for(10min);
  const std::string id = field(incident("heartbeat_lost"), "id");
  const int used = github.used;
  options.receivers.push_back({.name = "oncall", .kind = pagerduty});
  for (int n = 0; n < 50; ++n) {
    reload();
    run_for(1100ms);
  }
  CHECK(field(incident("heartbeat_lost"), "id") == id);
  CHECK(hook.messages.size() == 1);
  CHECK(pager.messages.size() == 1);
  CHECK(metric(get("/metrics"), "jobs_completed_total") == 1);
  CHECK(github.used - used <= 2);
}

TEST_CASE_METHOD(Scenario, "an incident that leaves the configuration ends as unwatched") {
  options.policy.pools = {{.name = "big", .labels = fleet::Labels({"big"}), .min_online = 1}};
  world.queue(gpu, 1h);
  run_for(10min);
  REQUIRE(hook.messages.size() == 2);
  std::string kind = "queue_starved";
  SECTION("scope") { options.policy.orgs = {"other"}; }
  SECTION("kind") { options.policy.detect.disable = {kind}; }
  SECTION("labels") { options.policy.detect.ignore_labels = {"gp*"}; }
  SECTION("pool") {
    options.policy.pools.clear();
    kind = "pool_degraded";
  }
  reload();
  run_for(10s);
  CHECK(field(resolved(*this, kind), "resolution") == "unwatched");
}

TEST_CASE_METHOD(Scenario, "a reload can change what is watched, and regroup the pools, with reads under way") {
  add_runners(world, 2, gpu);
  world.queue(world.add_run("app"), {"arm"});
  world.queue(world.add_run("lib"), {"arm"});
  run_for(GENERATE(100ms, 600ms, 1100ms, 60000ms));
  options.policy.orgs.clear();
  options.policy.repos = {"acme/lib"};
  options.policy.pools = {{.name = "trainers", .labels = fleet::Labels({"gpu"})}};
  reload();
  run_for(2min);
  CHECK(metric(get("/metrics"), "queue_jobs") == 1);
  CHECK(metric(get("/metrics"), "runners", {R"(pool="trainers")"}) == 2);
  CHECK_LACKS(get("/metrics"), "gpu,self-hosted");

  options.policy.orgs = {"acme"};
  reload();
  run_for(2min);
  CHECK(metric(get("/metrics"), "queue_jobs") == 2);
  CHECK(incidents().empty());
}

TEST_CASE_METHOD(Scenario, "a new token is tried at once") {
  world.add_runner("metal-1");
  world.repo("app");
  github.accepted_token = "renewed";
  run_for(1h);
  options.github.credential.token = "renewed";
  reload();
  run_for(10s);
  CHECK(status_of("/readyz") == 200);
}

TEST_CASE_METHOD(Scenario, "a rise or an end that was refused is sent after a reload") {
  options.receivers = {{.name = "oncall", .kind = pagerduty}};
  const auto runners = add_runners(world, 3);
  run_for(1min);
  runners[0]->online = false;
  run_for(8min);
  pager.fault = http::Response{403};
  const bool ends = GENERATE(false, true);
  for (sim::Runner* runner : runners) runner->online = ends;
  run_for(1h);
  REQUIRE(pager.attempts.size() == 2);
  pager.fault.reset();
  for (int n = 0; n < 2; ++n) {
    reload();
    run_for(1min);
  }
  REQUIRE(pager.messages.size() == 2);
  CHECK(pager.attempts[2].request.body == pager.attempts[1].request.body);
}

TEST_CASE_METHOD(Scenario, "a receiver that points somewhere new is told what is open, without the old one's pause") {
  world.queue(gpu, 1h);
  run_for(2min);
  hook.fault = http::Response{429, {{"Retry-After", "3000"}}};
  world.queue({"arm"}, 1h);
  run_for(3min);
  hook.fault.reset();
  options.receivers[1].kind = notify::WebhookOptions{"https://hook.test/elsewhere"};
  reload();
  run_for(5s);
  CHECK(events_of(hook) == Names{"firing", "firing", "firing"});
  CHECK(slack.messages.size() == 2);
}

TEST_CASE_METHOD(Scenario, "a refusal from before a reload drops nothing") {
  world.queue(gpu, 1h);
  hook.fault = http::Response{404};
  latency = 3s;
  run_until([&] { return !hook.attempts.empty(); }, 10min);
  hook.fault.reset();
  reload();
  run_for(10s);
  CHECK(events_of(hook) == Names{"firing"});
}

TEST_CASE_METHOD(Scenario, "naming a pool doesn't make its runners leave") {
  sim::Runner& runner = world.add_runner("metal-1", gpu);
  run_for(1min);
  runner.online = false;
  run_for(8min);
  options.policy.pools = {{.name = "trainers", .labels = fleet::Labels({"gpu"})}};
  reload();
  run_for(5min);
  CHECK(field(resolved(*this, "heartbeat_lost"), "outcome") == "Its runners are now watched as the pool trainers.");
  CHECK(field(incident("heartbeat_lost"), "pool") == "trainers");
}

TEST_CASE_METHOD(Scenario, "reloads that come faster than a listing takes drop nothing") {
  const auto runners = add_runners(world, 450);
  latency = 2s;
  run_for(5min);
  runners[0]->online = false;
  const std::size_t listings_of_repos = github.count("/orgs/acme/repos");
  for (Duration played{}; played < heartbeat_bound; played += 3s) {
    reload();
    run_for(3s);
  }
  CHECK(list(incident("heartbeat_lost"), "runners") == Names{"metal-1"});
  CHECK(github.count("/orgs/acme/repos") - listings_of_repos <= 2);
}

}  // namespace runnerwatch::test
