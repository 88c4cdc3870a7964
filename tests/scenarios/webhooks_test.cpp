#include <algorithm>
#include <array>

#include "loopback/system.h"
#include "scale/day.h"
#include "scale/faults.h"
#include "scenarios/common.h"

namespace runnerwatch::test {
namespace {

struct Hooked : Scenario {
  Hooked() {
    run_for(1min);
    world.on_change = [this](const sim::Job& job) {
      if (delivers) deliver(event_for(job));
    };
  }

  bool delivers = true;
};

// The limit is as tight for the large fleet as an App's is for 10,000 runners.
scale::Day check_webhooks_carry_a_fleet(Duration length, Duration between_faults) {
  scale::Day day = scale::play({.length = length,
                                .between_faults = between_faults,
                                .webhooks = true,
                                .loses_webhooks = true,
                                .prepare = [](Scenario& scenario) { scenario.github.hourly_limit = 3600; }});
  CHECK(day.errors == Names{});
  CHECK(day.faults.size() >= scale::sorts_of_fault);
  CHECK(std::ranges::any_of(day.faults, [](const auto& sort) { return sort.first.ends_with("its webhook is lost"); }));
  return day;
}

void check_webhooks_stop(Duration length, Duration between_faults) {
  const Duration stop_after = 15min;
  const scale::Day day = scale::play({.size = scale::huge,
                                      .length = length,
                                      .between_faults = between_faults,
                                      .calm_end = heartbeat_bound + 30s,
                                      .webhooks = true,
                                      .loses_webhooks = true,
                                      .webhooks_stop_after = stop_after,
                                      .prepare = scale::use_an_app});
  CHECK(day.errors == Names{});
  CHECK(day.total(&scale::Day::Sort::injected) >= 4);
  CHECK(day.first_said_late > stop_after);
  CHECK(day.first_said_late <= stop_after + 15min);
}

}  // namespace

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

TEST_CASE_METHOD(Hooked, "when webhooks stop, reading notices and finds faults in the usual time") {
  sim::Runner& runner = world.add_runner("metal-1", gpu);
  world.start(world.queue(gpu), runner);
  run_for(2min);
  delivers = false;
  world.finish(world.start(world.queue(gpu), world.add_runner("metal-3", gpu)));
  run_for(12min);
  REQUIRE(monitor().fleet().scopes.at("acme").webhooks.have_stopped());
  world.queue({"rocm"});
  run_for(1min);
  CHECK(metric(get("/metrics"), "queue_jobs") == 1);

  delivers = true;
  world.queue({"rocm"});
  CHECK_FALSE(monitor().fleet().scopes.at("acme").webhooks.have_stopped());
}

TEST_CASE_METHOD(Hooked, "one repository's webhooks can stop by themselves, and a restart keeps which come") {
  const Folder folder;
  crash();
  state_file = folder / "state.db";
  world.repo("lib");
  sim::Runner& runner = world.add_runner("metal-1", gpu);
  run_for(1min);
  for (int round = 0; round < 15; ++round) {
    for (const std::string& repo : Names{"app", "lib"}) {
      delivers = round == 0 || repo == "app";
      world.finish(world.start(world.queue(world.add_run(repo), gpu), runner));
      run_for(1min);
    }
  }
  for (int start = 0; start < 2; ++start) {
    const fleet::Fleet& known = monitor().fleet();
    CHECK(known.repos.at(world.repo("app").id).has_webhooks());
    CHECK_FALSE(known.repos.at(world.repo("lib").id).has_webhooks());
    CHECK(known.scopes.at("acme").webhooks.since != never);
    crash();
    run_for({});
  }
}

TEST_CASE_METHOD(Hooked, "pods that vanish in mid-job send no webhook, and are found in time") {
  std::vector<sim::Runner*> pods;
  for (int n = 0; n < 10; ++n)
    world.start(world.queue({"linux-cpu4"}), *pods.emplace_back(&world.add_pod("linux-cpu4")));
  run_for(2min);
  for (int n = 0; n < 3; ++n) world.remove(*pods[n]);
  CHECK(time_to("heartbeat_lost") <= heartbeat_bound);
}

TEST_CASE_METHOD(Hooked, "a job of which no webhook came is still counted, where there is budget to spare") {
  sim::Runner& runner = world.add_runner("metal-1", gpu);
  sim::Run& run = world.add_run();
  sim::Job& heard = world.start(world.queue(run, gpu), world.add_runner("metal-2", gpu));
  delivers = false;
  world.finish(world.start(world.queue(run, gpu), runner));
  delivers = true;
  world.finish(heard);
  run_for(11min);
  CHECK(metric(get("/metrics"), "jobs_completed_total") == 2);
}

TEST_CASE("webhooks carry a fleet that reading alone can't, and a lost one costs at most three times the delay") {
  check_webhooks_carry_a_fleet(1h, 4min + 37s);
}

TEST_CASE("webhooks carry a fleet for hours, with faults whose webhooks come and are lost", "[.long]") {
  CHECK(check_webhooks_carry_a_fleet(3h, 10min + 7s).faults.size() > scale::sorts_of_fault);
}

TEST_CASE("when the webhooks that carry 10,000 runners stop, the daemon says so, and dead machines are found in time") {
  check_webhooks_stop(25min, 45s);
}

TEST_CASE("among 10,000 runners, machines that die long after the webhooks stopped are found in time", "[.long]") {
  check_webhooks_stop(45min, 5min);
}

TEST_CASE_METHOD(Scenario, "a wait for approval is no wait for a runner, whichever webhook comes first") {
  sim::Runner& runner = world.add_runner("deployer-1");
  world.repo("app");
  run_for(1min);
  sim::Job& job = world.queue(sim::linux_labels);
  const std::string queued = event_for(job);
  job.status = "waiting";
  Names events{queued, event_for(job)};
  if (GENERATE(false, true)) std::swap(events[0], events[1]);
  for (const std::string& event : events) deliver(event);
  run_for(4min);
  job.status = "queued";
  deliver(event_for(job));
  run_for(9min);
  deliver(event_for(world.start(job, runner)));
  run_for(1min);
  CHECK(hook.messages.empty());
  CHECK(metric(get("/metrics"), "job_wait_seconds_sum") <= 9 * 60 + 1);
}

}  // namespace runnerwatch::test
