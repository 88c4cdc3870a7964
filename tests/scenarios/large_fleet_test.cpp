#include "scale/day.h"
#include "scale/faults.h"
#include "scenarios/stored.h"

namespace runnerwatch::test {
namespace {

struct StoredLarge : Stored {
  StoredLarge() { github.hourly_limit.reset(); }

  scale::BusyFleet fleet{world, scale::large, 1};
};

scale::Day check_one_token_is_enough(Duration length, std::size_t sorts_of_fault) {
  scale::Day day = scale::play({.length = length});
  CHECK(day.errors == Names{});
  CHECK(day.faults.size() == sorts_of_fault);
  CHECK(day.most_in_an_hour <= 4000);
  CHECK(day.refused == 0);
  return day;
}

void check_without_etags(scale::Play plan) {
  plan.prepare = [](Scenario& scenario) { scenario.github.sends_etags = false; };
  const scale::Day day = scale::play(plan);
  CHECK(day.most_in_an_hour <= 4000);
  CHECK(day.refused == 0);
  CHECK(day.said_late == 1);
  CHECK(day.false_alarms == day.said_late);
  CHECK(day.faults.at("an idle machine dies").late == 0);
  CHECK(day.longest_delays.at("offline_runner") < heartbeat_bound + 30s);
  CHECK(day.longest_delays.at("waiting_job") > queue_bound);
}

}  // namespace

TEST_CASE("the large fleet is watched on time with a fifth of one token's limit left") {
  // The first hour is the busiest.
  check_one_token_is_enough(81min, 4);
}

TEST_CASE("the large fleet stays on time for hours, and needs fewer requests once warm", "[.long]") {
  CHECK(check_one_token_is_enough(4h, scale::sorts_of_fault).most_once_warm <= 3700);
}

TEST_CASE("webhooks save requests, and no fault is missed for them") {
  const auto play = [](bool webhooks) {
    return scale::play({.size = scale::medium, .length = 4h, .webhooks = webhooks});
  };
  const scale::Day with = play(true);
  CHECK(with.errors == Names{});
  CHECK(with.mean_once_warm < play(false).mean_once_warm * 2 / 3);
}

TEST_CASE("with no 304 the large fleet's runners are still on time, and the daemon says how late its jobs are") {
  check_without_etags({.length = 65min, .warm_after = 30min});
}

TEST_CASE("hours with no 304 leave the large fleet's runners on time", "[.long]") {
  check_without_etags({.length = 3h});
}

TEST_CASE_METHOD(StoredLarge, "a large fleet's new incident is stored with the runners and runs that it names") {
  scale::run_fleet(*this, fleet, 5min);
  sim::Job& job = *fleet.take_over([](const sim::Job& each) { return !each.runner->ephemeral; });
  world.finish(job, "failure", {sim::said::shutdown});
  REQUIRE(time_to("heartbeat_lost") <= heartbeat_bound);
  crash();
  const core::State stored = store::Store(state_file).load();
  CHECK(stored.book.incidents.size() == 1);
  CHECK(stored.fleet.runs.at(job.run->id).jobs.at(job.id).cause == "runner_shutdown");
  CHECK(stored.fleet.lists.at("acme").runners.at(job.runner->name).work.last_job_end > *job.started);
}

TEST_CASE_METHOD(StoredLarge,
                 "a large fleet, which is stored a part at a time, resumes after a crash between any two") {
  scale::run_fleet(*this, fleet, 15min);
  REQUIRE(monitor().fleet().is_large());
  for (const Duration life : {6min + 0s, 6min + 8s, 6min + 16s, 6min + 24s}) {
    scale::run_fleet(*this, fleet, life);
    const std::size_t runs = monitor().fleet().runs.size();
    const std::size_t runners = monitor().fleet().lists.at("acme").runners.size();
    crash();
    run_for({});
    CHECK(monitor().fleet().runs.size() > runs * 8 / 10);
    CHECK(monitor().fleet().lists.at("acme").runners.size() > runners * 9 / 10);
  }
  sim::Runner& runner = fleet.idle_static_runner();
  runner.online = false;
  crash();
  scale::run_fleet(*this, fleet, heartbeat_bound);
  REQUIRE(monitor().incidents().size() == 1);
  CHECK(monitor().incidents().front()->finding.key.kind == "heartbeat_lost");
  CHECK(monitor().incidents().front()->finding.names(runner.name));
}

}  // namespace runnerwatch::test
