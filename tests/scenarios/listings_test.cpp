#include "scenarios/common.h"

namespace runnerwatch::test {

TEST_CASE_METHOD(Scenario, "the machines of GitHub's larger runners are in no pool, and their jobs in no queue") {
  if (GENERATE(true, false)) github.fail("/hosted-runners", sim::error_reply(403, "No"));
  sim::Runner& larger = world.add_runner("Ubuntu-4core_85d6f8310731", {});
  sim::Runner& own = world.add_runner("metal_85d6f8310731");
  run_for(1min);
  world.finish(world.start(world.queue({"ubuntu-4core"}), larger), "failure", {sim::said::lost});
  world.add_runner("big_0c41f2e9ab07", {}).online = false;
  world.queue({"big"});
  larger.online = own.online = false;
  run_for(30min);
  CHECK(incidents().size() == 1);
  CHECK(list(incident("heartbeat_lost"), "runners") == Names{own.name});
  CHECK(metric(get("/metrics"), "runners") == 1);
}

TEST_CASE_METHOD(Scenario, "an enterprise's larger runners are known by their names, or by a job that one took") {
  SECTION("the enterprise is watched") {
    options.policy.enterprises = {"enterprises/corp"};
    world.larger_runners["enterprises/corp"] = {"Big"};
  }
  SECTION("it isn't") {
    sim::Runner& machine = world.add_runner("big_0c41f2e9ab07", {});
    machine.owner = "enterprises/corp";
    world.finish(world.start(world.queue({"big"}), machine));
  }
  world.queue({"big"});
  run_for(30min);
  CHECK(hook.messages.empty());
}

TEST_CASE_METHOD(Scenario, "a status that is new to us is neither life nor death") {
  options.policy.pools = {{.name = "gpu", .labels = fleet::Labels({"gpu"}), .min_online = 1}};
  sim::Runner& runner = world.add_runner("dgx-1", gpu);
  run_for(1min);
  runner.listed_status = "hibernating";
  run_for(20min);
  CHECK(incidents().empty());
  const std::string page = get("/metrics");
  CHECK(metric(page, "runners", {R"(state="idle")"}) == 0);
  CHECK(metric(page, "runners", {R"(state="unknown")"}) == 1);
  CHECK_FALSE(metric(page, "runner_online"));
  CHECK(metric(page, "source_gaps") == 1);
  CHECK_CONTAINS(get("/api/v1/status"), "hibernating");

  world.queue(gpu);
  run_for(queue_bound);
  CHECK(field(incident("queue_starved"), "cause") == "unknown");
  runner.listed_status = "Offline";
  run_for(heartbeat_bound);
  runner.listed_status = "hibernating";
  run_for(20min);
  CHECK(incidents("heartbeat_lost").size() == 1);
}

TEST_CASE_METHOD(Scenario, "advice fits the machine's system") {
  const auto [os, label, command, log] = GENERATE(table<std::string, std::string, std::string, std::string>(
      {{"Linux", "any", "systemctl status", "journal"},
       {"macOS", "any", "./svc.sh status", "Console"},
       {"Windows", "any", "Get-Service", "event log"},
       {"unknown", "Windows", "Get-Service", "event log"},
       {"unknown", "any", "its runner service.", "system log"}}));
  sim::Runner& runner = world.add_runner("box", {label});
  runner.os = os;
  run_for(1min);
  world.finish(world.start(world.queue({label}), runner), "failure", {sim::said::shutdown});
  run_for(heartbeat_bound);
  CHECK_CONTAINS(field(incident("heartbeat_lost"), "advice"), log);
  runner.online = false;
  world.queue({label});
  run_for(queue_bound);
  for (const char* kind : {"heartbeat_lost", "queue_starved"}) CHECK_CONTAINS(field(incident(kind), "advice"), command);
  CHECK(contains(get("/api/v1/incidents"), "systemctl") == (os == "Linux"));
}

TEST_CASE_METHOD(Scenario, "nobody is told to mend an autoscaler's runner by hand") {
  options.policy.pools = {{.name = "k8s", .runners = "k8s-*", .min_online = 3}};
  world.add_pod("k8s");
  world.add_pod("k8s").busy = true;
  world.queue({"k8s"});
  run_for(35min);
  for (const char* kind : {"pool_degraded", "queue_starved", "runner_stuck"}) {
    CHECK_CONTAINS(field(incident(kind), "advice"), "autoscaler");
    CHECK_LACKS(field(incident(kind), "advice"), "service");
  }
}

TEST_CASE_METHOD(Scenario, "a group's allow-list judges a called workflow by its own ref") {
  const std::string file = "acme/shared/.github/workflows/build.yml";
  const auto [allowed, called, cause] = GENERATE(
      table<std::string, std::string, std::string>({{"refs/heads/main", "refs/heads/main", "not_dispatching"},
                                                    {"main", "refs/heads/main", "not_dispatching"},
                                                    {std::string(40, 'a'), "refs/tags/v2", "not_dispatching"},
                                                    {"refs/heads/main", "refs/heads/release/2", "group_denied"},
                                                    {"refs/tags/v2", "refs/heads/v2", "group_denied"}}));
  world.groups[2] = {.id = 2, .name = "Guarded", .only_workflows = {{file + "@" + allowed}}};
  world.add_runner("metal-1", gpu).group = 2;
  world.queue(gpu).run->called_workflows[file] = called;
  run_for(queue_bound);
  CHECK(field(incident("queue_starved"), "cause") == cause);
  if (cause == "group_denied") CHECK_CONTAINS(field(incident("queue_starved"), "evidence"), file + " at " + called);
}

TEST_CASE_METHOD(Scenario, "a repository that is watched by its old name keeps its webhooks and its group") {
  options.policy.orgs = {};
  options.policy.repos = {"acme/app"};
  world.groups[2] = {2, "Chosen", {{"product"}}};
  world.add_runner("dgx-1", gpu).group = 2;
  if (GENERATE(true, false)) world.finish(world.queue(gpu, 5 * one_day), "cancelled");
  run_for(1min);
  world.rename(world.repo("app"), "product");
  CHECK(deliver(event_for(world.queue(world.add_run("product"), gpu))) == 202);
  CHECK(deliver(event_for(world.queue(world.add_run("another"), gpu))) == 200);
  run_for(queue_bound);
  CHECK(field(incident("queue_starved"), "cause") == "not_dispatching");
}

TEST_CASE_METHOD(Scenario, "no incident ends while the outcomes of its jobs can't be read") {
  if (GENERATE(false, true)) {
    options.policy.orgs = {};
    options.policy.repos = {"acme/app"};
  }
  world.add_pod("k8s");
  run_for(1min);
  const auto lose_a_pod = [&] {
    world.finish(world.start(world.queue({"k8s"}), world.add_pod("k8s")), "failure", {sim::said::lost});
  };
  lose_a_pod();
  run_for(5min);
  const std::string unread = GENERATE("/jobs", "/annotations", "/runs");
  github.fail(unread, {500});
  for (int n = 0; n < 12; ++n) {
    lose_a_pod();
    run_for(5min);
  }
  INFO(unread);
  CHECK(hook.incidents("resolved", "heartbeat_lost").empty());
  github.fault = {};
  run_for(1h);
  CHECK(field(resolved(*this, "heartbeat_lost"), "resolution") == "window_passed");
}

TEST_CASE_METHOD(Scenario, "a starved queue doesn't end as cancelled while its completed run can't be read") {
  sim::Job& job = world.queue(gpu);
  run_for(15min);
  github.fail("/jobs", {500});
  world.finish(world.start(job, world.add_runner("dgx-1", gpu)));
  run_for(20min);
  CHECK(hook.incidents("resolved", "queue_starved").empty());
  github.fault = {};
  run_for(10min);
  CHECK(field(resolved(*this, "queue_starved"), "resolution") == "recovered");
}

TEST_CASE_METHOD(Scenario, "job lists that fail for run after run are blindness, though each run has completed") {
  sim::Runner& runner = world.add_runner("metal-1");
  run_for(1min);
  github.fail("/jobs", {500});
  const int runs = GENERATE(1, 3);
  for (int n = 0; n < runs; ++n) world.finish(world.start(world.queue({"linux"}), runner));
  run_for(10min);
  CHECK(incidents("monitor_blind").size() == (runs > 1 ? 1 : 0));
  github.fault = {};
  run_for(10min);
  CHECK(incidents().empty());
}

}  // namespace runnerwatch::test
