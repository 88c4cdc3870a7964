#include "scenarios/stored.h"

namespace runnerwatch::test {
namespace {

boost::json::value past_incident(const Scenario& scenario, std::string_view kind) {
  const boost::json::value page = boost::json::parse(scenario.get("/api/v1/history/incidents"));
  for (const auto& row : page.at("rows").as_array()) {
    if (field(row, "kind") == kind) return row;
  }
  return nullptr;
}

void work_off(Scenario& scenario, const std::vector<sim::Runner*>& runners, sim::Run& run, Duration job_length) {
  for (std::size_t first = 0; first < run.jobs.size(); first += runners.size()) {
    for (std::size_t n = 0; n < runners.size(); ++n) scenario.world.start(*run.jobs.at(first + n), *runners[n]);
    scenario.run_for(job_length);
    for (std::size_t n = 0; n < runners.size(); ++n) scenario.world.finish(*run.jobs.at(first + n));
  }
}

}  // namespace

TEST_CASE_METHOD(Stored, "an incident is active, clearing and ended, and the history has it at its worst") {
  const auto runners = add_runners(world, 8);
  run_for(1min);
  set_online({runners.begin(), runners.begin() + 5}, false);
  run_for(10min);
  set_online({runners.begin() + 1, runners.end()}, true);
  run_for(10min);
  crash();
  run_for(2min);
  CHECK(field(incident("heartbeat_lost"), "state") == "active");
  CHECK(field(incident("heartbeat_lost"), "severity") == "warning");
  runners[0]->online = true;
  run_for(1min);
  CHECK(field(incident("heartbeat_lost"), "state") == "clearing");
  run_for(5min);
  CHECK(field(resolved(*this, "heartbeat_lost"), "state") == "ended");
  CHECK(field(past_incident(*this, "heartbeat_lost"), "severity") == "critical");
  CHECK_CONTAINS(field(past_incident(*this, "heartbeat_lost"), "summary"), "5 runners");
  CHECK_CONTAINS(transcript_of(slack).back(), "At its worst (critical): 5 runners");
}

TEST_CASE_METHOD(Scenario, "lost jobs that age make an incident no milder, and jobs that pass do") {
  run_for(1min);
  const auto end_jobs = [&](int count, const std::string& conclusion, const Names& annotations) {
    sim::Run& run = world.add_run();
    for (int n = 0; n < count; ++n) world.start(world.queue(run, {"k8s"}), world.add_pod("k8s"));
    run_for(2min);
    for (sim::Job* job : run.jobs) world.finish(*job, conclusion, annotations);
    run_for(5min);
  };
  world.add_pod("k8s");
  end_jobs(6, "failure", {sim::said::lost});
  run_for(10min);
  end_jobs(1, "failure", {sim::said::lost});
  run_for(12min);
  REQUIRE(list(incident("heartbeat_lost"), "runners").size() == 1);
  CHECK(field(incident("heartbeat_lost"), "severity") == "critical");
  end_jobs(20, "success", {});
  CHECK(field(incident("heartbeat_lost"), "severity") == "warning");
  run_for(30min);
  CHECK(list(resolved(*this, "heartbeat_lost"), "jobs").size() == 7);
  CHECK_CONTAINS(transcript_of(slack).back(), "Cost: 7 jobs failed.");
}

TEST_CASE_METHOD(Scenario, "the loss of an autoscaled pool lasts while jobs wait and no runner comes") {
  run_for(1min);
  sim::Run& run = world.add_run();
  for (int n = 0; n < 5; ++n) world.start(world.queue(run, {"k8s"}), world.add_pod("k8s"));
  run_for(2min);
  for (sim::Job* job : run.jobs) world.finish(*job, "failure", {sim::said::lost});
  sim::Job& waiting = world.queue({"k8s"});
  run_for(2h);
  CHECK(list(incident("heartbeat_lost"), "runners").size() == 5);
  CHECK(field(incident("queue_starved"), "caused_by") == field(incident("heartbeat_lost"), "id"));
  world.start(waiting, world.add_pod("k8s"));
  run_for(10min);
  CHECK(headers_of(slack) == Names{"🔴 Critical: heartbeat loss in k8s", "✅ Recovered from heartbeat loss in k8s"});
}

TEST_CASE_METHOD(Scenario, "a queue is no milder when its runners can no longer be read") {
  world.add_runner("dgx-1", gpu).online = false;
  world.queue(gpu);
  run_for(15min);
  github.fail("/actions/runners", {503});
  run_for(30min);
  CHECK(field(incident("queue_starved"), "cause") == "unknown");
  CHECK(field(incident("queue_starved"), "severity") == "critical");
}

TEST_CASE_METHOD(Stored, "a queue that drains after a repair keeps its cause, and asks for no more runners") {
  const auto runners = add_runners(world, 2, gpu);
  run_for(1min);
  set_online(runners, false);
  sim::Run& run = world.add_run();
  for (int n = 0; n < 12; ++n) world.queue(run, gpu);
  const Duration outage = GENERATE(Duration(7min), Duration(30min));
  run_for(outage);
  set_online(runners, true);
  work_off(*this, runners, run, 15min);
  run_for(10min);
  for (const auto& message : hook.messages) {
    const auto& told = message.body.at("incident");
    if (field(told, "kind") == "queue_starved") CHECK(field(told, "cause") == "all_offline");
    CHECK_LACKS(field(told, "advice"), "Add runners");
  }
  CHECK_CONTAINS(field(resolved(*this, "queue_starved"), "summary"), "is draining after its runners were offline");
  CHECK(field(past_incident(*this, "queue_starved"), "severity") == (outage > 10min ? "critical" : "warning"));
}

TEST_CASE_METHOD(Scenario, "a queue that stops draining gets its present cause") {
  const auto runners = add_runners(world, 1, gpu);
  run_for(1min);
  set_online(runners, false);
  sim::Job& first = world.queue(gpu);
  world.queue(gpu);
  run_for(20min);
  set_online(runners, true);
  world.start(first, *runners[0]);
  run_for(10min);
  REQUIRE_THAT(field(incident("queue_starved"), "summary"), Catch::Contains("draining"));
  SECTION("it gets no shorter") {
    run_for(1h);
    CHECK(field(incident("queue_starved"), "cause") == "all_busy");
  }
  SECTION("its runner takes nothing more") {
    world.finish(first);
    run_for(10min);
    CHECK(field(incident("queue_starved"), "cause") == "not_dispatching");
  }
  CHECK_CONTAINS(headers_of(slack).back(), "updated: queue starvation");
}

TEST_CASE_METHOD(Scenario, "an incident that is clearing doesn't come back, or end, because GitHub can't be read") {
  const auto runners = add_runners(world, 2);
  run_for(1min);
  set_online(runners, false);
  run_for(10min);
  set_online(runners, true);
  run_until([&] { return field(incident("heartbeat_lost"), "state") == "clearing"; }, 2min);
  github.fail("/", {500});
  run_for(20min);
  CHECK(field(incident("heartbeat_lost"), "state") == "clearing");
  github.fault = nullptr;
  run_for(15min);
  CHECK(field(resolved(*this, "heartbeat_lost"), "resolution") == "recovered");
}

TEST_CASE_METHOD(Stored, "an open incident lists the jobs that it has cost, however long it lasts") {
  const auto runners = add_runners(world, 2);
  sim::Job& lost = world.start(world.queue(world.add_run("app"), sim::linux_labels), *runners[0]);
  world.start(world.queue(world.add_run("other"), sim::linux_labels), *runners[1]);
  run_for(3min);
  set_online(runners, false);
  run_for(10min);
  world.finish(lost, "failure", {sim::said::lost});
  run_for(5min);
  CHECK_CONTAINS(field(incident("heartbeat_lost"), "impact"), "1 job in acme/app failed");
  CHECK_CONTAINS(field(incident("heartbeat_lost"), "impact"), "1 job in acme/other will probably fail");
  run_for(1h);
  crash();
  run_for(2min);
  CHECK(incident("heartbeat_lost").at("jobs").at(0).at("id") == lost.id);
}

}  // namespace runnerwatch::test
