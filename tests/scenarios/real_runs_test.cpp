#include "scenarios/common.h"

// Each is modelled on a run that really happened.
namespace runnerwatch::test {
namespace {

namespace said = sim::said;

std::optional<double> failures(const Scenario& scenario, const std::string& cause) {
  return metric(scenario.get("/metrics"), "job_failures_total", {fmt::format(R"(cause="{}")", cause)});
}

}  // namespace

TEST_CASE_METHOD(Scenario, "69 runners lost in two pools on an old version are three incidents and three messages") {
  world.lists_versions = false;
  run_for(10min);
  sim::Run& run = world.add_run();
  for (int n = 0; n < 204; ++n) {
    const std::string pool = n < 5 ? "windows-amd64-cpu16" : "linux-amd64-cpu16";
    world.start(world.queue(run, {pool}), world.add_pod(pool));
  }
  run_for(5min);
  const bool seen_dying = GENERATE(false, true);
  if (seen_dying) {
    for (int n = 0; n < 69; ++n) run.jobs[n]->runner->online = false;
    run_for(10min);
  }
  for (int n = 0; n < 204; ++n)
    world.finish(*run.jobs[n], "failure", {n < 69 ? said::lost : said::exit_1, said::outdated});
  run_for(20min);

  std::map<std::string, std::size_t> runners;
  for (const auto& open : incidents())
    runners[field(open, "kind") + " " + field(open, "pool") + field(open, "version")] = list(open, "runners").size();
  CHECK(runners == std::map<std::string, std::size_t>{{"heartbeat_lost linux-amd64-cpu16", 64},
                                                      {"heartbeat_lost windows-amd64-cpu16", 5},
                                                      {"runner_outdated 2.317.0", 204}});
  CHECK(slack.messages.size() == 3);
  CHECK(failures(*this, "lost_communication") == 69);
  CHECK(failures(*this, "job_failed") == 135);

  run_for(20min);
  CHECK(incidents().empty());
  for (const auto& ended : hook.incidents("resolved", "heartbeat_lost"))
    CHECK(field(ended, "resolution") == "window_passed");
}

TEST_CASE_METHOD(Scenario, "130 jobs cancelled by a newer push and 4 real failures are silence") {
  sim::Run& run = world.add_run();
  for (int n = 0; n < 134; ++n) world.start(world.queue(run, {"cpu16"}), world.add_pod("cpu16"));
  run_for(5min);
  for (int n = 0; n < 134; ++n)
    world.finish(*run.jobs[n], n < 4 ? "failure" : "cancelled", {n < 4 ? said::exit_1 : said::superseded});
  run_for(1h);
  CHECK(hook.messages.empty());
  CHECK(failures(*this, "superseded") == 130);
  CHECK(failures(*this, "job_failed") == 4);
}

TEST_CASE_METHOD(
    Scenario,
    "jobs that GitHub fails after a day with no runner are no_runner, and those cancelled with them fail_fast") {
  world.add_runner("efa-1", {"efa"}).online = false;
  sim::Run& run = world.add_run();
  for (int n = 0; n < 8; ++n) world.queue(run, {"efa"});
  CHECK(time_to("queue_starved") <= queue_bound);
  CHECK(field(incident("queue_starved"), "cause") == "all_offline");
  run_for(24h - 10min);
  for (int n = 0; n < 8; ++n)
    world.finish(*run.jobs[n], n < 5 ? "failure" : "cancelled", {said::fail_fast, n < 5 ? said::no_runner : ""});
  run_for(10min);
  CHECK(failures(*this, "no_runner") == 5);
  CHECK(failures(*this, "fail_fast") == 3);
  CHECK(field(resolved(*this, "queue_starved"), "resolution") == "jobs_cancelled");
}

TEST_CASE_METHOD(Scenario, "24 jobs that wait a day until a newer run cancels them are no recovery") {
  sim::Run& run = world.add_run();
  for (int n = 0; n < 24; ++n) world.queue(run, {"linux.12xlarge"});
  CHECK(time_to("queue_starved") <= queue_bound);
  run_for(24h);
  for (sim::Job* job : run.jobs) world.finish(*job, "cancelled", {said::superseded});
  run_for(10min);
  CHECK(failures(*this, "superseded") == 24);
  CHECK_CONTAINS(sim::as_read(slack.messages.back().body), "Closed, not fixed");
  CHECK_CONTAINS(sim::as_read(slack.messages.back().body), "without ever getting a runner");
}

TEST_CASE_METHOD(Scenario, "where annotations are refused the log tells, and all else goes on") {
  sim::Runner& runner = world.add_runner("metal-1");
  github.fail("/annotations", sim::error_reply(403, "Resource not accessible by personal access token"));
  run_for(1min);
  for (int n = 0; n < 10; ++n) {
    world.finish(world.start(world.queue({"self-hosted"}), runner), "failure", {said::exit_1});
    run_for(3min);
  }
  CHECK(failures(*this, "job_failed") == 10);
  CHECK(github.count("/annotations") == 1);
  CHECK(metric(get("/metrics"), "source_up", {R"(source="annotations")"}) == 0);
  CHECK(hook.messages.empty());
}

}  // namespace runnerwatch::test
