#include "scenarios/common.h"

namespace runnerwatch::test {
namespace {

std::vector<sim::Job*> fill_scale_set(sim::World& world, int pods) {
  sim::Run& run = world.add_run();
  for (int n = 0; n < pods; ++n) world.start(world.queue(run, {"k8s"}), world.add_pod("k8s"));
  return run.jobs;
}

std::string cause_of_a_wait(Scenario& scenario) {
  scenario.world.queue({"k8s"});
  scenario.run_for(queue_bound);
  return field(scenario.incident("queue_starved"), "cause");
}

}  // namespace

TEST_CASE_METHOD(Scenario, "pods in mid-job don't disguise new ones that never connect") {
  fill_scale_set(world, GENERATE(1, 5));
  run_for(2min);
  world.add_pod("k8s").online = false;
  CHECK(cause_of_a_wait(*this) == "not_scaling");
  CHECK_CONTAINS(field(incident("queue_starved"), "summary"), "never connect");
}

TEST_CASE_METHOD(Scenario, "a scale set that isn't refilled is not scaling, though a pod is still at work") {
  const auto jobs = fill_scale_set(world, 3);
  run_for(2min);
  world.finish(*jobs[0]);
  CHECK(cause_of_a_wait(*this) == "not_scaling");
}

TEST_CASE_METHOD(Scenario, "a scale set at its limit is only busy, also while it replaces a pod") {
  const int limit = GENERATE(1, 4);
  auto jobs = fill_scale_set(world, limit);
  const auto replace_a_pod = [&] {
    world.finish(*jobs[0]);
    sim::Runner& pod = world.add_pod("k8s");
    pod.online = false;
    run_for(90s);
    pod.online = true;
    jobs[0] = &world.start(world.queue({"k8s"}), pod);
    run_for(20min);
  };
  run_for(1min);
  for (int n = 0; n < 3; ++n) replace_a_pod();
  CHECK(cause_of_a_wait(*this) == "all_busy");
  CHECK_CONTAINS(field(incident("queue_starved"), "advice"), "autoscaler is at its limit");
  replace_a_pod();
  for (const auto& message : hook.messages) {
    INFO(message.body);
    CHECK(field(message.body.at("incident"), "severity") == "warning");
  }
}

TEST_CASE_METHOD(Scenario, "a scale set whose image GitHub refuses is blocked by its version") {
  world.lists_versions = GENERATE(true, false);
  sim::Runner& pod = world.add_pod("k8s");
  pod.version = "2.317.0";
  sim::Job& job = world.start(world.queue({"k8s"}), pod);
  run_for(2min);
  world.finish(job);
  (GENERATE(true, false) ? world.cutoffs : world.registration_cutoffs)["2.317.0"] = world.now + 10min;
  world.cutoffs.try_emplace("2.317.0", world.now + 30 * one_day);
  run_for(GENERATE(Duration(10min), Duration(3h)));
  CHECK(cause_of_a_wait(*this) == "version_blocked");
  CHECK_CONTAINS(field(incident("queue_starved"), "advice"), "Rebuild the runner image");
}

TEST_CASE_METHOD(Scenario, "refused pods name their version's incident, and a new image clears the version") {
  world.cutoffs["2.317.0"] = world.now - 1h;
  sim::Runner& pod = world.add_pod("k8s");
  pod.version = "2.317.0";
  pod.online = false;
  CHECK(cause_of_a_wait(*this) == "version_blocked");
  CHECK(field(incident("queue_starved"), "caused_by") == field(incident("runner_outdated"), "id"));
  world.add_pod("k8s").online = false;
  run_for(1min);
  CHECK(field(incident("queue_starved"), "cause") == "not_scaling");
}

TEST_CASE_METHOD(Scenario, "a scale set that is held below its peak is only busy while it replaces each pod") {
  const auto jobs = fill_scale_set(world, 5);
  run_for(2min);
  world.queue({"k8s"});
  run_for(3min);
  for (int n = 0; n < 4; ++n) world.finish(*jobs[n]);
  fill_scale_set(world, 1);
  run_for(15min);
  CHECK(field(incident("queue_starved"), "cause") == "all_busy");
  world.finish(*jobs[4]);
  run_for(8min);
  CHECK(field(incident("queue_starved"), "cause") == "not_scaling");
}

}  // namespace runnerwatch::test
