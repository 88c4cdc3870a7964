#include "scale/organisation.h"
#include "scenarios/stored.h"

namespace runnerwatch::test {
namespace {

// So many hosted runs that the fleet counts as large, and none is read without a reason.
struct HostedWorkflows : Stored {
  HostedWorkflows() {
    run_for(1min);
    lint_for(40min);
  }

  sim::Run& new_lint() {
    sim::Run& run = world.add_run();
    run.workflow = "Lint";
    return run;
  }

  void lint_for(Duration length, sim::Runner* own = nullptr) {
    for (Duration played{}; played < length; played += 5s) {
      sim::Job& job = world.queue(new_lint(), own ? own->labels : sim::Labels{"ubuntu-latest"});
      world.finish(world.start(job, own ? *own : world.hosted_runner()));
      run_for(5s);
    }
  }

  sim::Runner& metal = world.add_runner("metal-1");
};

}  // namespace

TEST_CASE_METHOD(HostedWorkflows, "of a workflow that is always hosted, only samples are read, also after a restart") {
  crash();
  const std::size_t before = github.count("/jobs", 200);
  lint_for(30min);
  CHECK(github.count("/jobs", 200) - before > 10);
  CHECK(github.count("/jobs", 200) - before < 40);
}

TEST_CASE_METHOD(HostedWorkflows, "a hosted workflow that is changed to ask for a label is found stuck in time") {
  sim::Run& run = new_lint();
  world.queue(run, {"gpuu"});
  SECTION("by itself") {}
  SECTION("beside a hosted job that goes on") {
    world.start(world.queue(run, {"ubuntu-latest"}), world.hosted_runner());
  }
  CHECK(time_to("queue_starved") <= queue_bound);
}

TEST_CASE_METHOD(HostedWorkflows, "a hosted workflow that moves to our runners has its jobs counted") {
  lint_for(20min, &metal);
  run_for(30min);
  CHECK(query("SELECT count(*) FROM past_jobs") == 20min / 5s);
}

TEST_CASE("an ordinary organisation of 250 runners has its faults found in time and its jobs counted") {
  const scale::OrdinaryDay day = scale::play_organisation(250, 95min, 2);
  CHECK(day.faults == 2);
  CHECK(day.slowest_stuck_job <= queue_bound);
  CHECK(day.slowest_lost_job <= 12min);
  CHECK(day.false_alarms == Names{});
  CHECK(day.counted >= 0.95);
}

TEST_CASE_METHOD(Scenario,
                 "with no request left for runs that passed, hosted workflows are learnt from those that fail") {
  github.hourly_limit = 600;
  for (int n = 0; n < 1200; ++n) {
    sim::Run& run = world.add_run();
    run.workflow = "Lint";
    world.finish(world.start(world.queue(run, {"ubuntu-latest"}), world.hosted_runner()), "failure");
    run_for(3s);
  }
  CHECK(charged_by_reason["the run has ended without passing"] < 200);
}

}  // namespace runnerwatch::test
