#include <array>

#include "scenarios/common.h"

namespace runnerwatch::test {

TEST_CASE_METHOD(Scenario, "webhooks in any order, and twice, count a job once") {
  sim::Runner& runner = world.add_runner("metal-1", gpu);
  run_for(1min);
  std::array order{0, 1, 2};
  int jobs = 0;
  do {
    sim::Job& job = world.queue(gpu);
    const std::array events{event_for(job), event_for(world.start(job, runner)), event_for(world.finish(job))};
    for (int round = 0; round < 2; ++round) {
      for (const int n : order) CHECK(deliver(events.at(n)) == 202);
    }
    ++jobs;
    for (const Duration pause : {Duration(6s), Duration(15min)}) {
      run_for(pause);
      CHECK(metric(get("/metrics"), "queue_jobs").value_or(0) == 0);
      CHECK(metric(get("/metrics"), "jobs_completed_total") == jobs);
      CHECK(metric(get("/metrics"), "job_wait_seconds_count") == jobs);
    }
  } while (std::ranges::next_permutation(order).found);
  CHECK(hook.messages.empty());
}

TEST_CASE_METHOD(Scenario, "a webhook shows a job at once, and polling repairs those that never come") {
  sim::Runner& runner = world.add_runner("metal-1", gpu);
  run_for(1min);
  sim::Job& heard = world.queue(gpu);
  deliver(event_for(heard));
  CHECK(metric(get("/metrics"), "queue_jobs") == 1);

  world.start(heard, runner);
  run_for(20min);
  CHECK(hook.messages.empty());

  deliver(event_for(world.finish(heard)));
  world.queue({"rocm"});
  CHECK(time_to("queue_starved") <= queue_bound);
}

TEST_CASE_METHOD(Scenario, "a webhook that is malformed or about another repository changes nothing") {
  run_for(1min);
  CHECK(deliver(R"({"workflow_job": 7})") == 400);
  CHECK(deliver("[[[") == 400);
  options.policy.repo_rules["acme"].exclude = {"other"};
  reload();
  CHECK(deliver(event_for(world.queue(world.add_run("other"), gpu))) == 200);
  CHECK_FALSE(metric(get("/metrics"), "queue_jobs"));
}

}  // namespace runnerwatch::test
