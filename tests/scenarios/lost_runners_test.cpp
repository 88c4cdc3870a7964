#include "scenarios/common.h"

namespace runnerwatch::test {

TEST_CASE_METHOD(
    Scenario, "a pod lost in mid-job is one incident, from before GitHub fails its job until the window has passed") {
  sim::Runner& pod = world.add_pod("cpu4");
  sim::Job& job = world.start(world.queue({"cpu4"}), pod);
  run_for(2min);
  pod.online = false;
  SECTION("it stays listed") {}
  SECTION("it vanishes at once") { world.remove(pod); }
  const Duration delay = time_to("heartbeat_lost");
  CHECK(delay <= heartbeat_bound);
  run_for(1min);
  world.remove(pod);
  run_for(9min - delay);
  world.finish(job, "failure", {sim::said::lost});
  run_for(29min);
  CHECK(list(incident("heartbeat_lost"), "job_ids") == Names{std::to_string(job.id)});
  run_for(5min);
  CHECK(field(resolved(*this, "heartbeat_lost"), "resolution") == "window_passed");
  CHECK(hook.messages.size() == 2);
}

TEST_CASE_METHOD(Scenario, "a pod that answers again and finishes its job has recovered") {
  sim::Runner& pod = world.add_pod("cpu4");
  sim::Job& job = world.start(world.queue({"cpu4"}), pod);
  run_for(2min);
  pod.online = false;
  run_for(5min);
  world.finish(job);
  run_for(5min);
  CHECK(field(resolved(*this, "heartbeat_lost"), "resolution") == "recovered");
}

TEST_CASE_METHOD(Scenario, "a static runner's lost job is told once, whether or not it was seen offline") {
  sim::Runner& runner = world.add_runner("metal-1");
  sim::Job& job = world.start(world.queue({"self-hosted"}), runner);
  run_for(2min);
  const bool long_enough = GENERATE(false, true);
  runner.online = false;
  run_for(long_enough ? 5min : 1min);
  runner.online = true;
  runner.busy = false;
  run_for(5min);
  world.finish(job, "failure", {sim::said::lost});
  run_for(1h);
  CHECK(hook.incidents("firing", "heartbeat_lost").size() == 1);
  CHECK(field(resolved(*this, "heartbeat_lost"), "resolution") == (long_enough ? "recovered" : "window_passed"));
}

TEST_CASE_METHOD(Scenario, "an ordinary loss doesn't become an incident when its pool falls quiet") {
  run_for(1min);
  sim::Run& run = world.add_run();
  for (int n = 0; n < 100; ++n) world.finish(world.start(world.queue(run, {"spot"}), world.add_pod("spot")));
  run_for(15min);
  world.finish(world.start(world.queue({"spot"}), world.add_pod("spot")), "failure", {sim::said::shutdown});
  run_for(1h);
  CHECK(hook.messages.empty());
}

TEST_CASE_METHOD(Scenario, "a lost job on a hosted runner is not the fleet's") {
  world.add_runner("metal-1");
  run_for(1min);
  world.finish(world.start(world.queue({"ubuntu-latest"}), world.hosted_runner()), "failure", {sim::said::lost});
  run_for(20min);
  CHECK(hook.messages.empty());
  CHECK(github.count("/annotations") == 0);
}

TEST_CASE_METHOD(Scenario, "a runner listed as offline is alive while its job's steps move on") {
  sim::Runner& runner = world.add_runner("metal-1");
  sim::Job& job = world.start(world.queue({"self-hosted"}), runner);
  run_for(1min);
  runner.listed_online = false;
  for (int step = 0; step < 30; ++step) {
    job.step_started = world.now;
    run_for(90s);
  }
  CHECK(hook.messages.empty());
}

TEST_CASE_METHOD(Scenario, "a static runner that goes from a known job straight to an unseen one starts a search") {
  options.policy.repo_rules["acme"].exclude = {"unseen"};
  sim::Runner& runner = world.add_runner("metal-1", gpu);
  sim::Job& known = world.start(world.queue(gpu), runner);
  run_for(3min);
  world.finish(known);
  const bool takes_another = GENERATE(false, true);
  sim::Job& unseen = world.queue(world.add_run("unseen"), gpu);
  if (takes_another) world.start(unseen, runner);
  run_for(2min);
  world.finish(unseen);
  run_for(1min);
  const fleet::Work& work = monitor().fleet().lists.at("acme").runners.at("metal-1").work;
  CHECK((work.unseen_job_ended > *known.completed) == takes_another);
}

}  // namespace runnerwatch::test
