#include "report/report.h"

#include <random>

#include "github/forecast.h"
#include "scale/day.h"
#include "scenarios/stored.h"

namespace runnerwatch::test {
namespace {

struct Reported : Stored {
  boost::json::value report(Duration since = 7 * one_day) const {
    return report::compile(since, [&](const std::string& path) { return boost::json::parse(get(path)).as_object(); });
  }
};

// The same jobs whatever the number of runners: 30 an hour by day, of 5 to 25 minutes. Returns the 95th percentile of
// their waits. They start in no fixed order, which the report's replay doesn't know.
Duration play_load(Reported& stage, int size, Duration length) {
  sim::World& world = stage.world;
  const auto runners = add_runners(world, size, gpu);
  std::mt19937 arrivals(7);
  std::mt19937 dispatch(8);
  std::vector<std::pair<sim::Job*, Duration>> waiting;
  std::multimap<Time, sim::Job*> running;
  std::vector<Duration> waits;
  for (Duration played{}; played < length; played += 10s) {
    stage.run_for(10s);
    while (!running.empty() && running.begin()->first <= world.now)
      world.finish(*running.extract(running.begin()).mapped());
    for (sim::Runner* runner : runners) {
      if (runner->busy || waiting.empty()) continue;
      const auto next =
          waiting.begin() + static_cast<std::ptrdiff_t>(dispatch() % std::min<std::size_t>(waiting.size(), 2));
      running.emplace(world.now + next->second, &world.start(*next->first, *runner));
      waits.push_back(world.now - next->first->created);
      waiting.erase(next);
    }
    if (arrivals() % (played % one_day < 8h ? 12 : 120) == 0)
      waiting.emplace_back(&world.queue(gpu), 5min + arrivals() % 1200 * 1s);
  }
  std::ranges::sort(waits);
  return waits[waits.size() * 95 / 100];
}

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

TEST_CASE("the advised size gives the waits that the report says it will") {
  const int size = GENERATE(7, 20);
  Reported recorded;
  const Duration before = play_load(recorded, size, 26h);
  const auto pool = recorded.report().at("pools").at(0);
  INFO(pool);
  CHECK(std::chrono::abs(pool.at("p95_wait_seconds").as_int64() * 1s - before) <= before / 20 + 1s);
  const auto advised = pool.at("sizing").at("runners").to_number<int>();
  const Duration promised = pool.at("sizing").at("p95_wait_seconds").as_int64() * 1s;
  CHECK((size == 7 ? advised > size : advised < size));

  Reported resized;
  const Duration after = play_load(resized, advised, 26h);
  INFO("before " << describe(before) << ", promised " << promised / 1s << " s, after " << after / 1s << " s");
  CHECK(std::chrono::abs(after - promised) <= std::max<Duration>(promised / 4, 30s));
}

TEST_CASE_METHOD(Reported, "a thin history gets no advice") {
  play_load(*this, 7, 5h);
  const auto sizing = report().at("pools").at(0).at("sizing");
  CHECK(sizing.at("runners").is_null());
  CHECK_CONTAINS(field(sizing, "advice"), "no advice yet");
}

TEST_CASE_METHOD(Reported, "the report counts waits, use, losses and incidents, over more than one page") {
  const auto runners = add_runners(world, 2, gpu);
  run_for(1min);
  sim::Run& matrix = world.add_run();
  for (int n = 0; n < 2499; ++n) world.finish(world.start(world.queue(matrix, gpu, 20s), *runners[1]));
  sim::Job& job = world.start(world.queue(gpu, 5min), *runners[0]);
  run_for(55min);
  world.finish(job, "failure", {sim::said::lost});
  world.queue({"rocm"});
  run_for(54min);

  const auto made = report();
  const auto& pool = made.at("pools").at(0);
  CHECK(pool.at("jobs") == 2500);
  CHECK(pool.at("median_wait_seconds") == 20);
  CHECK(pool.at("longest_wait_seconds") == 300);
  CHECK(std::abs(pool.at("utilisation").as_double() - 0.25) < 0.01);
  CHECK(pool.at("lost_jobs") == 1);
  CHECK(pool.at("lost_hours") == 1.0);
  CHECK(pool.at("incidents") == 1);
  CHECK(field(made.at("incidents").at(0), "kind") == "queue_starved");
  CHECK(field(made.at("incidents").at(1), "resolution") == "window_passed");
  CHECK(report(400 * one_day).at("pools").at(0).at("jobs") == 2500);
  CHECK(report(30min).at("pools").at(0).at("jobs") == 0);
  for (const char* bad : {"jobs?since=7", "jobs?after=x"})
    CHECK(status_of(std::string("/api/v1/history/") + bad) == 400);
}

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
