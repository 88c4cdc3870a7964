#include "report/report.h"

#include <random>

#include "scenarios/acting.h"
#include "scenarios/asked.h"
#include "text/headlines.h"

namespace runnerwatch::test {
namespace {

struct Reported : Stored {
  boost::json::value report(Duration since = 7 * one_day) const {
    const auto ask = [&](const std::string& path) { return boost::json::parse(get(path)).as_object(); };
    boost::json::object made = ask(fmt::format("/api/v1/report?since={}s", since / 1s));
    report::make_pools_exact(made, since, ask);
    return made;
  }
};

// The same jobs whatever the number of runners: 30 an hour by day, of 5 to 25 minutes. Returns the 95th percentile of
// their waits. They start in no fixed order, which the report's replay doesn't know.
Duration play_load(Scenario& stage, int size, Duration length, bool is_watched = true) {
  sim::World& world = stage.world;
  const auto runners = add_runners(world, size, gpu);
  std::mt19937 arrivals(7);
  std::mt19937 dispatch(8);
  std::vector<std::pair<sim::Job*, Duration>> waiting;
  std::multimap<Time, sim::Job*> running;
  std::vector<Duration> waits;
  for (Duration played{}; played < length; played += 10s) {
    is_watched ? stage.run_for(10s) : void(world.now += 10s);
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

void check_advised_size(Reported& recorded, int size) {
  const Duration before = play_load(recorded, size, 26h);
  const auto pool = recorded.report().at("pools").at(0);
  INFO(pool);
  CHECK(std::chrono::abs(pool.at("p95_wait_seconds").as_int64() * 1s - before) <= before / 20 + 1s);
  const auto advised = pool.at("sizing").at("runners").to_number<int>();
  const Duration promised = pool.at("sizing").at("p95_wait_seconds").as_int64() * 1s;
  CHECK((size == 7 ? advised > size : advised < size));

  Scenario resized;
  const Duration after = play_load(resized, advised, 26h, false);
  INFO("before " << describe(before) << ", promised " << promised / 1s << " s, after " << after / 1s << " s");
  CHECK(std::chrono::abs(after - promised) <= std::max<Duration>(promised / 4, 30s));
}

}  // namespace

TEST_CASE_METHOD(Reported, "the advised size gives the waits that the report says it will") {
  between_saves = 10min;
  check_advised_size(*this, GENERATE(7, 20));
}

TEST_CASE_METHOD(Reported, "the advised size holds for a history that is saved as it happens", "[.long]") {
  check_advised_size(*this, GENERATE(7, 20));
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

TEST_CASE_METHOD(Reported, "the report prices use, and sets each pool's service beside the period before") {
  options.policy.pools = {{.name = "gpu", .labels = fleet::Labels({"gpu"}), .cost_per_hour = 3}};
  const auto runners = add_runners(world, 2, gpu);
  sim::Runner& unpriced = world.add_runner("cheap");
  world.add_runner("forgotten", {"old"}).online = false;
  world.repo("ml");
  const auto work = [&](sim::Runner& runner, const char* repo, const char* workflow, Duration wait,
                        const Names& annotations = {}) {
    sim::Run& run = world.add_run(repo, wait);
    run.workflow = workflow;
    sim::Job& job = world.start(world.queue(run, runner.labels, wait), runner);
    run_for(30min);
    world.finish(job, annotations.empty() ? "success" : "failure", annotations);
  };
  between_saves = 1h;
  run_for(2 * one_day + 1h);
  work(*runners[0], "ml", "Train", 1min);
  run_for(one_day);
  runners[1]->online = false;
  for (const Duration wait : {1min, 2min, 20min}) work(*runners[0], "ml", "Train", wait);
  work(*runners[0], "app", "CI", 3min, {sim::said::disk_full});
  work(*runners[0], "app", "CI", 3min, {sim::said::exit_1});
  work(unpriced, "app", "Lint", 0s);
  run_for(3h);
  runners[1]->online = true;
  crash(2h);
  between_saves = {};
  run_for(1h);

  const auto made = report(one_day);
  const auto near = [](const boost::json::value& value, double expected) {
    return std::abs(value.to_number<double>() - expected) < 0.01;
  };
  const auto& pool = made.at("pools").at(0);
  INFO(made);
  CHECK(near(pool.at("cost"), 7.5));
  CHECK(near(pool.at("started_in_time"), 0.8));
  CHECK(near(pool.at("availability"), 1 - 6.0 / 44));
  CHECK(near(pool.at("before").at("availability"), 1));
  CHECK(near(pool.at("before").at("started_in_time"), 1));
  CHECK(near(pool.at("before").at("cost"), 1.5));
  std::map<std::string, std::string> bills;
  for (const char* by : {"repos", "workflows"}) {
    for (const auto& row : made.at(by).as_array())
      bills[field(row, "name")] = fmt::format("{} {:g} {:g}", field(row, "jobs"), row.at("runner_hours").as_double(),
                                              row.at("cost").is_null() ? -1 : row.at("cost").as_double());
  }
  CHECK(bills == std::map<std::string, std::string>{{"acme/ml", "3 1.5 4.5"},
                                                    {"acme/app", "3 1.5 3"},
                                                    {"acme/ml: Train", "3 1.5 4.5"},
                                                    {"acme/app: CI", "2 1 3"},
                                                    {"acme/app: Lint", "1 0.5 -1"}});
  CHECK(field(made.at("losses").at(0), "cause") == "offline");
  CHECK(field(made.at("losses").at(1), "cause") == "disk_full");
  CHECK(near(made.at("losses").at(1).at("runner_hours"), 0.5));
  CHECK(field(made.at("failing_runners").at(0), "name") == "metal-1");
  CHECK(made.at("dead_runners").as_array().size() == 1);
  REQUIRE(made.at("gaps").as_array().size() == 1);
  CHECK(field(made.at("gaps").at(0), "to") == iso_time(world.now - 1h));
}

TEST_CASE_METHOD(Reported, "with too many jobs to read, the daily sums give the same counts, and waits that are near") {
  run_for(1min);
  // Playing so many would take minutes. They are stored in parts, so that each day's sums are added to.
  std::mt19937 random(1);
  for (fleet::Id id = 30'000; id > 0; --id) {
    const Time ended = world.now - id * 5s;
    const Time started = ended - 10min - random() % 1200 * 1s;
    const bool failed = id % 25 == 0;
    monitor().history().jobs.push_back({.id = id,
                                        .pool = {"acme", "cpu4"},
                                        .repo = fmt::format("acme/repo-{}", id % 7),
                                        .queued = started - 5s - random() % 56 * 1s,
                                        .started = started,
                                        .ended = ended,
                                        .conclusion = failed ? "failure" : "success",
                                        .cause = failed ? std::optional("job_failed") : std::nullopt});
    if (id % 1000 == 1) run_for(1min);
  }
  crash();
  run_for({});
  const auto summed = boost::json::parse(get("/api/v1/report?since=41h"));
  REQUIRE(summed.at("waits_are_estimated") == true);
  const std::string since = fmt::format(" FROM past_jobs WHERE at >= {}", (world.now - 41h).time_since_epoch().count());
  CHECK(summed.at("totals").at("jobs") == query("SELECT count(*)" + since));
  CHECK(std::llround(summed.at("totals").at("runner_hours").as_double() * 3600) ==
        query("SELECT sum(at - started) / 1000" + since));
  CHECK(query("SELECT sum(jobs) FROM past_daily_failures") == 1200);
  const auto exact = report(41h).at("pools").at(0);
  for (const char* key : {"median_wait_seconds", "p95_wait_seconds", "longest_wait_seconds"})
    CHECK(std::abs(summed.at("pools").at(0).at(key).as_int64() - exact.at(key).as_int64()) <= 2);
}

TEST_CASE_METHOD(Asked, "a fleet that outgrows its budget says how many runs the report leaves out") {
  github.hourly_limit = 600;
  sim::Runner& runner = world.add_runner("metal-1");
  for (int n = 0; n < 2400; ++n) {
    world.finish(world.start(world.queue(sim::linux_labels), runner));
    run_for(5s);
  }
  run_for(6min);
  const auto report = json("report?since=4h");
  const auto& gap = report.at("gaps").as_array().back();
  CHECK(gap.at("watched") == true);
  CHECK(json("lost-jobs?since=4h").at("gaps").as_array().back().at("watched") == true);
  CHECK(gap.at("unread_runs").as_int64() > 500);
  CHECK(std::abs(gap.at("unread_runs").as_int64() + report.at("totals").at("jobs").as_int64() - 2400) < 30);
}

TEST_CASE_METHOD(Asked, "an attempt that is lost and re-run between two reads is counted") {
  run_for(2h);
  sim::Run& run = *world
                       .finish(world.start(world.queue(world.add_run(), {"k8s"}), world.add_pod("k8s")), "failure",
                               {sim::said::lost})
                       .run;
  world.rerun(run);
  world.finish(world.start(world.queue(run, {"k8s"}), world.add_pod("k8s")));
  run_for(20min);
  CHECK(json("report?since=1d").at("totals").at("jobs") == 2);
  CHECK(json("report?since=1d").at("totals").at("lost_jobs") == 1);
}

TEST_CASE_METHOD(Acting, "a summary is owed once each Monday, also over a restart, and has the week's headlines") {
  options.receivers[0].wants_summary = true;
  options.policy.pools = {{.name = "k8s", .labels = fleet::Labels({"k8s"}), .cost_per_hour = 6}};
  between_saves = 6h;
  world.add_runner("old").version = "2.317.0";
  options.receivers[0].route.kinds = {"heartbeat_lost"};
  run_for(1min);
  lose(world.add_pull_run(1));
  sim::Job& passing = world.start(world.queue(world.add_run(), {"k8s"}), world.add_pod("k8s"));
  run_for(30min);
  world.finish(passing);
  run_for(6 * one_day + 22h);
  CHECK_FALSE(monitor().dispatcher().is_owed_a_summary(world.now));
  crash(3h);
  run_for(1min);
  REQUIRE(monitor().dispatcher().is_owed_a_summary(world.now));
  const boost::json::value made = boost::json::parse(get("/api/v1/report?since=8d"));
  monitor().send_summary(text::headlines(made.as_object()), world.now);
  run_for(1min);
  crash();
  run_for(1min);
  CHECK_FALSE(monitor().dispatcher().is_owed_a_summary(world.now));
  for (const char* part :
       {"week to 2026-03-09", "100% of jobs started in time", "they cost 3.00", "infrastructure: 1 job",
        "of the 1 re-run", "1 runner on 2.317.0", "To buy", "watched for only"})
    CHECK_CONTAINS(transcript_of(slack).back(), part);
  CHECK(field(made.at("totals"), "failed_jobs") == "1");
  CHECK(query("SELECT sum(failed) FROM past_daily_jobs") == 1);
  CHECK(field(made.at("totals"), "mean_run_seconds") == "900");
}

TEST_CASE_METHOD(Asked, "a new repository that takes a renamed one's name keeps its own jobs") {
  sim::Runner& runner = world.add_runner("metal-1");
  const auto pass_in = [&](const char* repo, int jobs) {
    for (int n = 0; n < jobs; ++n)
      world.finish(world.start(world.queue(world.add_run(repo), sim::linux_labels), runner));
    run_for(12min);
  };
  run_for(1min);
  pass_in("app", 1);
  world.rename(world.repo("app"), "product");
  run_for(12min);
  pass_in("app", 4);
  // Its rows have yet to take the new name.
  crash(1min);
  run_for(1min);
  CHECK(monitor().fleet().results.kinds().size() == 2);
  pass_in("product", 2);
  CHECK(query("SELECT sum(jobs) FROM past_daily_jobs WHERE repo = 'acme/app'") == 4);
  CHECK(query("SELECT sum(jobs) FROM past_daily_jobs WHERE repo = 'acme/product'") == 3);
  CHECK(query("SELECT count(*) FROM past_jobs WHERE repo = 'acme/product'") == 3);
}

}  // namespace runnerwatch::test
