#include "github/schedule/plan.h"
#include "scale/day.h"
#include "scenarios/common.h"

namespace runnerwatch::test {
namespace {

struct Trial : Scenario {
  void try_out() {
    options.policy.patience = {};
    options.plan = github::trial(activities);
    run_until([&] { return monitor().poller().exhausted(world.now); }, 10min);
  }
  github::Forecast forecast() const {
    return github::forecast(monitor().fleet(), activities, options.github, "default");
  }

  github::Activities activities;
};

}  // namespace

TEST_CASE_METHOD(Trial, "doctor's forecast for the large fleet is near what a day of it costs") {
  scale::BusyFleet fleet(world, scale::large, 1);
  for (Duration played{}; played < 6h; played += 1s, world.now += 1s) fleet.tick();
  try_out();
  CHECK(github.used < 250);
  CHECK(forecast().needed > 3000);
  CHECK(forecast().needed < 4400);
  options.github.budget = 0.4;
  CHECK(forecast().waiting_job > 2 * queue_bound);
}

TEST_CASE_METHOD(Trial, "doctor's forecast counts all of a repository's runs, though a page shows 50") {
  add_runners(world, 150);
  for (int n = 0; n < 1800; ++n) world.add_run("app", n * 2s);
  options.policy.orgs.clear();
  options.policy.repos = {"acme/app"};
  try_out();
  const std::int64_t two_pages_of_runners = 240;
  CHECK(std::abs(forecast().needed - 1800 - two_pages_of_runners) < 100);
}

}  // namespace runnerwatch::test
