#include "scale/day.h"
#include "scenarios/stored.h"

namespace runnerwatch::test {
namespace {

struct Backfill : Stored {
  // In a run of its own, after a wait of a minute.
  sim::Job& past_job(Duration ago, sim::Runner& runner, const sim::Labels& labels, const Names& annotations = {},
                     const std::string& repo = "app") {
    world.now -= ago;
    sim::Job& job = world.start(world.queue(world.add_run(repo, 1min), labels, 1min), runner);
    world.now += 30min;
    world.finish(job, annotations.empty() ? "success" : "failure", annotations);
    world.now += ago - 30min;
    return job;
  }

  boost::json::value gaps() const { return boost::json::parse(get("/api/v1/report?since=8d")).at("gaps"); }
  std::int64_t jobs_on_record() const { return query("SELECT count(*) FROM past_jobs"); }
};

}  // namespace

TEST_CASE_METHOD(Backfill, "a first start fills in the past week, which raises no incident and moves no counter") {
  sim::Runner& metal = world.add_runner("metal-1");
  // Three at a time, so that a page ends within a second.
  for (int n = 0; n < 400; ++n)
    past_job(2h + n / 3 * 1h, metal, sim::linux_labels, n % 40 == 0 ? Names{sim::said::lost} : Names{});
  past_job(1 * one_day, world.add_pod("k8s"), {"k8s"}, {}, "other");
  past_job(1 * one_day, world.hosted_runner(), {"ubuntu-latest"});
  past_job(8 * one_day, metal, sim::linux_labels);
  sim::Run& rerun = *past_job(2 * one_day, metal, sim::linux_labels).run;
  world.now -= one_day;
  world.rerun(rerun);
  world.now += one_day;

  run_for(40s);
  CHECK(gaps().at(0).at("being_filled") == true);
  if (GENERATE(false, true)) {
    crash();
    github.fail("/", {503});
    run_for(1h);
    github.fault = nullptr;
  }
  run_for(1h);
  CHECK(jobs_on_record() == 402);
  CHECK(query("SELECT sum(jobs) FROM past_daily_jobs") == 402);
  CHECK(query("SELECT count(*) FROM past_jobs WHERE pool = 'k8s'") == 1);
  CHECK(query("SELECT count(*) FROM past_jobs WHERE pool = 'linux,self-hosted,x64' AND started - queued = 60000") ==
        401);
  CHECK(query("SELECT count(*) FROM past_jobs WHERE cause = 'lost_communication'") == 10);
  CHECK(hook.incidents("firing", "heartbeat_lost").empty());
  for (const char* counter : {"jobs_completed_total", "job_failures_total", "job_wait_seconds_count"})
    CHECK(metric(get("/metrics"), counter).value_or(0) == 0);
  CHECK(gaps().at(0).at("being_filled") == false);
  CHECK(gaps().at(1).at("has_jobs") == true);

  const std::size_t reads = std::exchange(charged_by_reason["the history is being filled in"], 0);
  CHECK(reads > 400);
  crash();
  run_for(1h);
  CHECK(charged_by_reason["the history is being filled in"] == 0);
}

TEST_CASE_METHOD(Backfill, "the past leaves out the jobs that a pool's ignore_labels leaves out") {
  options.policy.pools = {
      {.name = "vendor", .labels = fleet::Labels({"depot-4"}), .detect = {.ignore_labels = {"depot-*"}}}};
  sim::Runner& vendors = world.add_runner("depot-77", {"depot-4"});
  vendors.owner = "someone else";
  past_job(one_day, vendors, {"depot-4"});
  past_job(one_day, world.add_runner("metal-1"), sim::linux_labels);
  run_for(15min);
  CHECK(jobs_on_record() == 1);
}

TEST_CASE_METHOD(Backfill, "a past run that fails is tried for 10 minutes, and then the report says that it lacks it") {
  sim::Runner& metal = world.add_runner("metal-1");
  for (int n = 0; n < 120; ++n) past_job(2h + n * 1h, metal, sim::linux_labels);
  const auto [status, minutes, jobs, unread] =
      GENERATE(table<int, int, int, int>({{404, 30, 119, 0}, {500, 8, 120, 0}, {500, 30, 119, 1}}));
  github.fail(fmt::format("/runs/{}/", world.runs.begin()->first), {status});
  run_for(minutes * 1min);
  github.fault = nullptr;
  run_for(15min);
  CHECK(jobs_on_record() == jobs);
  CHECK(gaps().at(1).at("unread_runs") == unread);
  CHECK(incidents().empty());
}

TEST_CASE_METHOD(Backfill, "the past takes only a spare part of the budget, or none if it is turned off") {
  sim::Runner& metal = world.add_runner("metal-1");
  for (int n = 0; n < 6000; ++n) past_job(2h + n * 1min, metal, sim::linux_labels);
  const bool is_on = GENERATE(true, false);
  if (!is_on) options.policy.fill_history = {};
  between_saves = 1h;
  run_for(50min);
  world.queue({"rocm"});
  CHECK(time_to("queue_starved") <= queue_bound);
  run_for(5h);
  std::vector<Time> charged;
  for (const auto& request : github.log) {
    if (request.status != 304) charged.push_back(request.at);
  }
  CHECK(scale::most_within(charged, 1h) <= 2500);
  CHECK(jobs_on_record() == (is_on ? 6000 : 0));
}

TEST_CASE_METHOD(Backfill, "more runs in one second than a page holds are all filled in, under their workflows") {
  sim::Runner& metal = world.add_runner("metal-1");
  for (int n = 0; n < 140; ++n) {
    sim::Run& run = *past_job(n < 130 ? 3h : 5h, metal, sim::linux_labels).run;
    run.jobs_name_the_workflow = n < 130;
    run.workflow = n < 130 ? "CI" : "Nightly";
  }
  run_for(1h);
  CHECK(jobs_on_record() == 140);
  CHECK(query("SELECT count(*) FROM past_jobs WHERE workflow = 'Nightly'") == 10);
}

TEST_CASE_METHOD(Backfill, "jobs from before a pool was given a name and a price are priced") {
  past_job(3h, world.add_runner("dgx-1", gpu), gpu);
  run_for(1h);
  options.policy.pools = {{.name = "big", .labels = fleet::Labels({"gpu"}), .cost_per_hour = 3}};
  crash();
  run_for(5min);
  CHECK(boost::json::parse(get("/api/v1/report")).at("totals").at("cost") == 1.5);
}

TEST_CASE_METHOD(Backfill, "the jobs of a stop are filled in, and its gap says so") {
  sim::Runner& metal = world.add_runner("metal-1");
  past_job(1h, metal, sim::linux_labels);
  run_for(30min);
  crash(3 * one_day);
  for (int n = 0; n < 60; ++n)
    past_job((61 - n) * 1h, metal, sim::linux_labels, n % 6 == 0 ? Names{sim::said::lost} : Names{});
  run_for(30min);
  CHECK(jobs_on_record() == 61);
  CHECK(boost::json::parse(get("/api/v1/lost-jobs?since=4d")).at("jobs").as_array().size() == 10);
  CHECK(gaps().as_array().back().at("has_jobs") == true);
  CHECK(hook.messages.empty());
}

TEST_CASE_METHOD(Backfill, "a wide matrix that the fleet lost is all on record as lost") {
  sim::Run& run = world.add_run("app", one_day);
  world.now -= one_day;
  for (sim::Runner* runner : add_runners(world, 24))
    world.finish(world.start(world.queue(run, sim::linux_labels), *runner), "failure", {sim::said::shutdown});
  world.now += one_day;
  run_for(10min);
  CHECK(query("SELECT count(*) FROM past_jobs WHERE cause = 'runner_shutdown'") == 24);
}

TEST_CASE_METHOD(Backfill, "a renamed pool keeps its past cost") {
  past_job(one_day, world.add_runner("metal-1"), sim::linux_labels);
  for (const char* name : {"old", "new"}) {
    options.policy.pools = {{.name = name, .labels = fleet::Labels({"linux"}), .cost_per_hour = 4}};
    crash();
    run_for(10min);
    const auto pools = boost::json::parse(get("/api/v1/report")).at("pools").as_array();
    REQUIRE(pools.size() == 1);
    CHECK(field(pools.at(0), "name") == name);
    CHECK(pools.at(0).at("cost") == 2.0);
  }
}

TEST_CASE_METHOD(Stored, "days whose runs GitHub may have deleted are a gap, not idle") {
  const bool has_an_older_run = GENERATE(false, true);
  sim::Runner& runner = world.add_runner("metal-1");
  for (const Duration ago : {20 * one_day, 2 * one_day}) {
    world.now -= ago;
    if (has_an_older_run || ago < 7 * one_day) world.finish(world.start(world.queue(sim::linux_labels), runner));
    world.now += ago;
  }
  run_for(10min);
  CHECK(boost::json::parse(get("/api/v1/report?since=6d")).at("gaps").at(0).at("has_jobs") == has_an_older_run);
}

}  // namespace runnerwatch::test
