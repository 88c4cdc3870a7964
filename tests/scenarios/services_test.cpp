#include "scenarios/stored.h"

namespace runnerwatch::test {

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

TEST_CASE_METHOD(Scenario, "one repository that fails doesn't keep the daemon unready") {
  add_repos(world, 4);
  github.fail("/repo-2/", {500});
  run_for(1min);
  CHECK(status_of("/readyz") == 200);
  CHECK_CONTAINS(get("/api/v1/status"), "acme/repo-2");
}

TEST_CASE_METHOD(Stored, "a repository that fails by itself for an hour is a warning, until it is read again") {
  add_repos(world, 4);
  run_for(1min);
  github.fail("/repo-2/", {500});
  run_for(55min);
  CHECK(slack.messages.empty());
  run_for(15min);
  CHECK(field(incident("monitor_blind"), "severity") == "warning");
  CHECK_CONTAINS(transcript_of(slack).at(0), "acme/repo-2");
  crash();
  run_for(20min);
  CHECK(slack.messages.size() == 1);
  github.fault = nullptr;
  run_for(15min);
  CHECK(field(resolved(*this, "monitor_blind"), "resolution") == "recovered");
}

TEST_CASE_METHOD(Stored, "a run that GitHub won't run again is not offered") {
  const auto [age, attempts, objection] = GENERATE(
      table<Duration, int, std::string>({{1h, 49, ""}, {30 * one_day, 1, "too_old"}, {1h, 50, "too_many_attempts"}}));
  sim::Run& run = world.add_run("app", age);
  run.attempt = attempts;
  sim::Job& job = world.start(world.queue(run, sim::linux_labels), world.add_runner("metal-1"));
  run_for(5min);
  world.finish(job, "failure", {sim::said::lost});
  run_for(15min);
  CHECK(field(boost::json::parse(get("/api/v1/lost-jobs")).at("runs").at(0), "objection") == objection);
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

TEST_CASE_METHOD(Scenario, "PagerDuty is not paged again to remind") {
  options.receivers.push_back({.name = "oncall", .kind = pagerduty});
  const auto runners = add_runners(world, 1);
  run_for(1min);
  set_online(runners, false);
  run_for(5h);
  CHECK(slack.messages.size() == 2);
  CHECK(pager.messages.size() == 1);
}

TEST_CASE_METHOD(Scenario, "news reaches the channel whatever keeps a bot from its thread") {
  const std::string error = GENERATE("is_inactive", "restricted_action_thread_locked", "org_login_required");
  options.receivers = {{.name = "bot", .kind = slack_bot}};
  const auto runners = add_runners(world, 1);
  run_for(1min);
  set_online(runners, false);
  run_for(10min);
  const std::size_t attempts = bot.attempts.size();
  bot.fault = http::Response{200, {}, fmt::format(R"({{"ok": false, "error": "{}"}})", error)};
  set_online(runners, true);
  run_until([&] { return bot.attempts.size() > attempts; }, 10min);
  bot.fault.reset();
  bot.messages.clear();
  run_for(5min);
  CHECK_CONTAINS(join(transcript_of(bot), "\n"), "Recovered");
  CHECK(metric(get("/metrics"), "receiver_up") == 1);
}

TEST_CASE_METHOD(Stored, "pruning the history gives the disk its room back, also in a file of an earlier release") {
  keep_history = 1h;
  run_for(1min);
  crash();
  if (GENERATE(false, true)) change("PRAGMA auto_vacuum = NONE; VACUUM");
  change(
      "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000) "
      "INSERT INTO past_timelines (at, incident, story, kind, text) SELECT i, 'a', 'a', 'a', hex(zeroblob(1000)) FROM "
      "n");
  const auto pages = query("PRAGMA page_count");
  run_for(20min);
  CHECK(query("PRAGMA page_count") < pages / 4);
}

}  // namespace runnerwatch::test
