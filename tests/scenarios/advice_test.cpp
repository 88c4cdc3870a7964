#include "scenarios/common.h"

namespace runnerwatch::test {
namespace {

struct Remedies : Scenario {
  Remedies() { world.repo("app"); }

  sim::Job& build_on(sim::Runner& runner) {
    sim::Job& job = world.queue(gpu);
    job.name = "build";
    return world.start(job, runner);
  }

  void pass_builds_on(sim::Runner& runner) {
    for (int n = 0; n < 6; ++n) {
      sim::Job& job = build_on(runner);
      run_for(3min);
      world.finish(job);
    }
  }

  std::string kind_behind_the_queue() const {
    for (const auto& each : incidents()) {
      if (field(each, "id") == field(incident("queue_starved"), "caused_by")) return field(each, "kind");
    }
    return "";
  }

  std::string advice() const { return field(incident("queue_starved"), "advice"); }
};

}  // namespace

TEST_CASE_METHOD(Remedies, "a queue behind a wedged job is tied to that runner") {
  sim::Runner& runner = *add_runners(world, 1, gpu).front();
  pass_builds_on(runner);
  sim::Job& wedged = build_on(runner);
  run_for(5min);
  sim::Job& next = world.queue(gpu);
  world.queue(gpu);
  run_for(queue_bound);
  CHECK(advice() == "Free metal-1: cancel the job, or restart the runner.");
  CHECK(kind_behind_the_queue() == "runner_stuck");
  CHECK(slack.messages.size() == 1);

  world.finish(wedged, "cancelled");
  world.start(next, runner);
  run_for(3min);
  CHECK_CONTAINS(advice(), "nothing more to mend");
}

TEST_CASE_METHOD(Remedies, "a queue behind a runner that is busy with no job asks for a restart") {
  add_runners(world, 1, gpu).front()->busy = true;
  run_for(1min);
  world.queue(gpu);
  run_for(queue_bound);
  CHECK_CONTAINS(advice(), "restart the busy runners");
  run_for(25min);
  CHECK(kind_behind_the_queue() == "runner_stuck");
}

TEST_CASE_METHOD(Remedies, "runners that have deregistered are named once jobs wait for the rest") {
  const auto runners = add_runners(world, 3, gpu);
  for (sim::Runner* runner : runners) pass_builds_on(*runner);
  world.remove(*runners[1]);
  world.remove(*runners[2]);
  run_for(1h);
  CHECK(slack.messages.empty());

  world.start(world.queue(gpu), *runners[0]);
  const bool are_replaced = GENERATE(false, true);
  for (int n = 0; n < 2 && are_replaced; ++n)
    world.start(world.queue(gpu), world.add_runner(fmt::format("fresh-{}", n), gpu));
  world.queue(gpu);
  run_for(queue_bound);
  CHECK(kind_behind_the_queue() == (are_replaced ? "" : "heartbeat_lost"));
  CHECK((advice() == "Register metal-2 and metal-3 again.") == !are_replaced);
  CHECK(slack.messages.size() == 1);
}

TEST_CASE_METHOD(Remedies, "idle runners of an outdated version are to be updated, and GitHub is not blamed") {
  sim::Runner& runner = *add_runners(world, 1, gpu).front();
  const bool is_outdated = GENERATE(false, true);
  if (is_outdated) runner.version = "2.317.0";
  run_for(5min);
  world.queue(gpu);
  run_for(queue_bound);
  CHECK(field(incident("queue_starved"), "cause") == "not_dispatching");
  CHECK(kind_behind_the_queue() == (is_outdated ? "runner_outdated" : ""));
  CHECK_CONTAINS(advice(), is_outdated ? "Update these runners" : "See GitHub's status page");
}

TEST_CASE_METHOD(Remedies, "a leg that max-parallel holds beside idle runners waits only once no other leg runs") {
  const auto runners = add_runners(world, 3, gpu);
  run_for(5min);
  sim::Run& run = world.add_run();
  for (int n = 0; n < 3; ++n) world.queue(run, gpu).name = fmt::format("deploy (region-{})", n);
  world.start(*run.jobs[0], *runners[0]);
  run_for(25min);
  world.finish(*run.jobs[0]);
  world.start(*run.jobs[1], *runners[1]);
  run_for(25min);
  CHECK(hook.messages.empty());

  world.finish(*run.jobs[1]);
  const Duration delay = time_to("queue_starved");
  CHECK(delay >= 8min);
  CHECK(delay <= queue_bound);
  CHECK(field(incident("queue_starved"), "cause") == "not_dispatching");
}

TEST_CASE_METHOD(Remedies, "a receiver can ask for some causes only") {
  options.receivers.back().route.causes = {"no_matching_runner"};
  add_runners(world, 1, gpu);
  world.queue(gpu);
  world.queue({"rocm"});
  run_for(15min);
  CHECK(incidents("queue_starved").size() == 2);
  REQUIRE(hook.messages.size() == 1);
  CHECK(field(hook.messages.front().body.at("incident"), "runs_on") == "rocm");
}

}  // namespace runnerwatch::test
