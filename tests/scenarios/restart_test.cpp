#include "scenarios/stored.h"

namespace runnerwatch::test {

TEST_CASE_METHOD(Stored, "restarts neither repeat nor end an incident of any sort") {
  options.timing.resolve_after = 0s;
  options.timing.update_every = 0s;
  options.policy.pools = {{.name = "big", .labels = fleet::Labels({"big"}), .min_online = 1}};
  const auto runners = add_runners(world, 3);
  runners[1]->version = "2.317.0";
  world.cutoffs["2.317.0"] = world.now + one_day;
  world.add_runner("unborn", {"x"}).online = false;
  world.add_runner("idler", gpu);
  world.queue(gpu);
  run_for(1min);
  runners[0]->online = false;
  run_for(12min);
  sim::Runner& pod = world.add_pod("spot");
  world.finish(world.start(world.queue({"spot"}), pod), "failure", {sim::said::lost});
  world.remove(pod);
  run_for(3min);
  const auto before = incidents();
  REQUIRE(before.size() == 6);
  const std::size_t told = hook.messages.size();

  for (const Duration life : {10ms, 300ms, 700ms, 2000ms, 40000ms, 200000ms}) {
    crash();
    run_for(life);
    const auto after = incidents();
    REQUIRE(after.size() == before.size());
    for (std::size_t i = 0; i < after.size(); ++i) CHECK(after[i].at("id") == before[i].at("id"));
  }
  CHECK(hook.messages.size() == told);
}

TEST_CASE_METHOD(Stored, "a reminder that fell due in a stop waits for a fresh look") {
  const auto runners = add_runners(world, 3);
  run_for(1min);
  runners[0]->online = false;
  run_for(10min);
  crash(5h);
  std::string second = "still open";
  SECTION("it is still offline") {}
  SECTION("it has come back") {
    runners[0]->online = true;
    second = "Recovered";
  }
  SECTION("it can't be read") {
    github.fail("/orgs/acme/actions/runners", sim::error_reply(502, "Bad gateway"));
    options.policy.detect.disable = {"monitor_blind"};
  }
  run_for(11min);
  REQUIRE(slack.messages.size() == 2);
  CHECK_CONTAINS(headers_of(slack).back(), second);
}

TEST_CASE_METHOD(Stored, "a runner that died while the daemon was down has lost its heartbeat") {
  sim::Runner& runner = world.add_runner("metal-1");
  world.add_pod("spot");
  run_for(5s);
  crash(3 * one_day);
  runner.online = false;
  world.remove(*world.runners.rbegin()->second);
  run_for(10s);
  CHECK(metric(get("/metrics"), "runners") == 1);
  // The time that it was down is no evidence.
  CHECK(incidents().empty());
  CHECK(time_to("heartbeat_lost") <= heartbeat_bound);
  CHECK(incidents().size() == 1);
}

TEST_CASE_METHOD(Stored, "a pool that scaled to zero is remembered") {
  sim::Runner& pod = world.add_pod("spot");
  run_for(1min);
  world.remove(pod);
  run_for(2min);
  crash();
  world.queue({"spot"}, 1h);
  run_for(2min);
  CHECK(field(incident("queue_starved"), "cause") == "not_scaling");
}

TEST_CASE_METHOD(Stored, "what was unsent is sent at once at a start, while GitHub is down") {
  sim::Job& job = world.queue(gpu, 1h);
  hook.fault = http::Response{503};
  run_for(20min);
  crash();
  hook.fault.reset();
  github.fail("/", {503});
  world.finish(job, "cancelled");
  run_for(1s);
  REQUIRE(hook.messages.size() == 1);
  CHECK(hook.attempts.back().request.body == hook.attempts.front().request.body);
  run_for(1h);
  CHECK(incidents("queue_starved").size() == 1);

  options.timing.resolve_after = 0s;
  crash();
  run_for(10min);
  CHECK(events_of(hook) == Names{"firing", "firing"});
  github.fault = {};
  run_for(10min);
  CHECK(events_of(hook) == Names{"firing", "firing", "resolved", "resolved"});
}

TEST_CASE_METHOD(Stored, "a silence and a Slack thread outlast a restart") {
  options.receivers = {{.name = "bot", .kind = slack_bot}};
  sim::Job& job = world.queue(gpu, 1h);
  run_for(3min);
  REQUIRE(ask("POST", "/api/v1/silences", R"({"for": "1h", "reason": "x", "pool": "arm"})").status == 201);
  crash();
  world.finish(job, "cancelled");
  world.queue({"arm"}, 1h);
  run_for(10min);
  REQUIRE(bot.shown.size() == 2);
  CHECK(field(bot.shown.rbegin()->second, "thread_ts") == bot.shown.begin()->first);
  CHECK(incident("queue_starved").at("silenced") == true);
}

TEST_CASE_METHOD(Stored, "an incident and its deliveries are stored together or not at all") {
  options.timing.group_wait = 0s;
  hook.fault = http::Response{503};
  run_for(1min);
  SQLite::Database other(state_file, SQLite::OPEN_READWRITE);
  other.exec("CREATE TRIGGER broken BEFORE INSERT ON outbox BEGIN SELECT raise(ABORT, 'no room'); END");
  world.queue(gpu, 1h);
  run_for(10min);
  CHECK(slack.messages.size() == 1);
  CHECK(query("SELECT count(*) FROM incidents") == 0);
  CHECK(metric(get("/metrics"), "state_up") == 0);

  other.exec("DROP TRIGGER broken");
  run_for(1min);
  CHECK(query("SELECT count(*) FROM incidents") == 1);
  CHECK(query("SELECT count(*) FROM outbox") == 1);
  CHECK(metric(get("/metrics"), "state_up") == 1);
}

TEST_CASE_METHOD(Stored, "what was learnt of an autoscaler and of its static neighbour outlasts a restart") {
  sim::Runner& metal = world.add_runner("i-metal", spot);
  run_for(1min);
  for (int n = 0; n < 2; ++n) world.finish(world.start(world.queue(spot), metal));
  play_waves(*this);
  crash();
  sim::Runner& spare = world.add_machine(spot);
  run_for(2min);
  spare.online = metal.online = false;
  run_for(20min);
  CHECK(list(incident("heartbeat_lost"), "runners") == Names{"i-metal"});
}

TEST_CASE_METHOD(Stored, "another api_url begins another fleet, and keeps the silences") {
  sim::Runner& runner = world.add_runner("metal-1");
  sim::Job& job = world.queue(gpu);
  run_for(1min);
  runner.online = false;
  run_for(12min);
  REQUIRE(hook.messages.size() == 2);
  REQUIRE(ask("POST", "/api/v1/silences", R"({"for": "9h", "reason": "x", "pool": "arm"})").status == 201);

  options.github.api_url = github.api_url = "https://other.github.test";
  world.remove(*job.run);
  // Its namesake there is another machine, which has never been seen online.
  SECTION("at a reload") { reload(); }
  SECTION("at a restart") { crash(); }
  run_for(10s);
  for (const char* kind : {"heartbeat_lost", "queue_starved"})
    CHECK(field(resolved(*this, kind), "resolution") == "unwatched");
  run_for(20min);
  CHECK(incidents().size() == 1);
  CHECK(list(incident("never_online"), "runners") == Names{"metal-1"});
  CHECK(github.count("/jobs", 404) == 0);
  CHECK_CONTAINS(get("/api/v1/silences"), "arm");
}

TEST_CASE_METHOD(Stored, "a stored incident that is named after one run's label doesn't end as cancelled") {
  sim::Run& run = world.add_run();
  world.queue(run, {fmt::format("runs-on={}", run.id)});
  run_for(15min);
  crash();
  change(fmt::format("UPDATE incidents SET key = replace(key, '*', '{0}'), body = replace(body, '*', '{0}')", run.id));
  run_for(5min);
  CHECK(field(resolved(*this, "queue_starved"), "outcome") == "Its jobs are now watched as the queue runs-on=*.");
}

}  // namespace runnerwatch::test
