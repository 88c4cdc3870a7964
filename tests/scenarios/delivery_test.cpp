#include "scenarios/common.h"

namespace runnerwatch::test {
TEST_CASE_METHOD(Scenario, "an incident is told as firing, updated, reminder and resolved") {
  const auto runners = add_runners(world, 5);
  run_for(1min);
  runners[0]->online = false;
  run_for(2min);
  runners[1]->online = false;
  run_for(7min);
  CHECK(events_of(hook) == Names{"firing"});
  run_for(3min);
  REQUIRE(events_of(hook) == Names{"firing", "updated"});
  CHECK(hook.messages[1].at - hook.messages[0].at >= 5min);

  run_for(4h);
  for (sim::Runner* runner : runners) runner->online = true;
  run_for(5min);
  CHECK(events_of(hook) == Names{"firing", "updated", "reminder", "resolved"});
  CHECK(slack.messages.size() == 3);
}

TEST_CASE_METHOD(Scenario, "a rise in severity goes out at once, also to a receiver that it newly matches") {
  options.receivers[0].route.min_severity = detect::Severity::critical;
  const auto runners = add_runners(world, 3);
  run_for(1min);
  runners[0]->online = false;
  run_for(90s);
  runners[1]->online = runners[2]->online = false;
  run_for(5min);
  CHECK(slack.messages.empty());
  run_for(1min);
  CHECK(events_of(hook) == Names{"firing", "updated"});
  CHECK(slack.messages.size() == 1);
}

TEST_CASE_METHOD(Scenario, "what clears within group_wait is never told") {
  options.timing.group_wait = 3min;
  sim::Runner& runner = world.add_runner("metal-1");
  run_for(1min);
  runner.online = false;
  REQUIRE(time_to("heartbeat_lost") <= heartbeat_bound);
  runner.online = true;
  run_for(10min);
  CHECK(hook.attempts.empty());
}

TEST_CASE_METHOD(Scenario, "a queue that grows all night sends a few updates, not one every five minutes") {
  for (int n = 0; n < 96; ++n) {
    world.queue(gpu);
    run_for(5min);
  }
  CHECK(hook.incidents("updated", "queue_starved").size() >= 5);
  CHECK(hook.messages.size() <= 18);
}

TEST_CASE_METHOD(Scenario, "a receiver that is down gets its messages later, in order, and holds up no other") {
  sim::Runner& runner = world.add_runner("metal-1");
  hook.fault = http::Response{503};
  run_for(1min);
  runner.online = false;
  run_for(13h);
  runner.online = true;
  run_for(10min);
  CHECK(slack.messages.size() == 4);
  CHECK(hook.attempts[1].at - hook.attempts[0].at <= 5s);
  CHECK(metric(get("/metrics"), "notifications_pending", {R"(receiver="hook")"}) == 2);

  hook.fault.reset();
  run_for(2min);
  REQUIRE(events_of(hook) == Names{"firing", "resolved"});
  CHECK(field(hook.messages[0].body, "delivery_id") ==
        field(boost::json::parse(hook.attempts[0].request.body), "delivery_id"));
  CHECK(field(hook.messages[0].body, "delivery_id") != field(hook.messages[1].body, "delivery_id"));
}

TEST_CASE_METHOD(Scenario, "Slack's Retry-After is obeyed, and its permanent refusals are not retried") {
  world.add_runner("metal-1").version = "2.317.0";
  SECTION("429") {
    slack.fault = http::Response{429, {{"Retry-After", "90"}}};
    run_for(3min);
    REQUIRE(slack.attempts.size() == 2);
    CHECK(slack.attempts[1].at - slack.attempts[0].at >= 90s);
  }
  SECTION("404") {
    slack.fault = http::Response{404, {}, "no_service"};
    run_for(1h);
    CHECK(slack.attempts.size() == 1);
    CHECK(metric(get("/metrics"), "notifications_failed_total", {R"(receiver="slack")"}) == 1);
    CHECK_CONTAINS(get("/api/v1/status"), "Slack answered 404 (no_service)");
    slack.fault.reset();
    world.runners.begin()->second->version = world.latest_version;
    run_for(10min);
    CHECK(slack.messages.empty());
  }
}

TEST_CASE_METHOD(Scenario, "several incidents at once keep to Slack's message a second") {
  for (int n = 1; n <= 5; ++n) world.queue({fmt::format("pool-{}", n)}, n * 1h);
  run_for(2min);
  CHECK(slack.messages.size() == 5);
  CHECK(slack.attempts.size() == 5);
}

TEST_CASE_METHOD(Scenario, "many stories that open over several readings are one digest, and so are their ends") {
  std::vector<sim::Job*> jobs;
  jobs.reserve(30);
  for (int n = 1; n <= 30; ++n) jobs.push_back(&world.queue({fmt::format("pool-{}", n)}, n * 20min));
  run_for(15min);
  CHECK(hook.messages.size() == 30);
  REQUIRE(slack.messages.size() == 1);
  const std::string digest = sim::as_read(slack.messages[0].body);
  CHECK_CONTAINS(digest, "🔴 30 incidents: 30 critical\n");
  CHECK_CONTAINS(digest, "And 10 more: 10 queue_starved.");
  CHECK_CONTAINS(digest, "runnerwatch silence add --kind queue_starved --scope acme --for 2h");

  for (sim::Job* job : jobs) world.finish(*job, "cancelled");
  run_for(10min);
  CHECK(hook.messages.size() == 60);
  REQUIRE(slack.messages.size() == 2);
  CHECK_CONTAINS(sim::as_read(slack.messages[1].body), "30 closed, not fixed");
}

TEST_CASE_METHOD(Scenario, "after a long outage a receiver gets the present state") {
  const auto runners = add_runners(world, 8);
  slack.fault = hook.fault = http::Response{503};
  for (sim::Runner* runner : runners) {
    run_for(1h);
    runner->online = false;
  }
  run_for(10h);
  slack.fault.reset();
  hook.fault.reset();
  run_for(5min);
  // The webhook may have had the first message already, so that one is not reworded.
  REQUIRE(events_of(hook) == Names{"firing", "updated"});
  CHECK(hook.attempts.front().request.body == boost::json::serialize(hook.messages[0].body));
  CHECK(list(hook.messages[1].body.at("incident"), "runners").size() == 8);
  REQUIRE(slack.messages.size() == 1);
  CHECK_CONTAINS(field(slack.messages[0].body, "text"), "🔴 Critical [acme] 8 runners");
}

TEST_CASE_METHOD(Scenario, "a receiver hears only of what its route matches") {
  world.add_runner("metal-1", {"old"}).version = "2.317.0";
  world.queue({"GPU-large"}, 1h);
  world.queue({"arm"}, 1h);
  const auto [route, heard] = GENERATE(table<alert::Route, std::size_t>({
      {{.kinds = {"runner_outdated"}}, 1},
      {{.pools = {"gpu*"}}, 1},
      {{.pools = {"gpu*", "OLD"}}, 2},
      {{.kinds = {"queue_starved"}, .pools = {"old"}}, 0},
      {{.scopes = {"ACME"}}, 3},
      {{.scopes = {"other"}}, 0},
      {{.min_severity = detect::Severity::critical}, 2},
  }));
  options.receivers[1].route = route;
  run_for(5min);
  CHECK(hook.messages.size() == heard);
  CHECK(slack.messages.size() == 3);
}

TEST_CASE_METHOD(Scenario, "the heartbeat is pinged only while the daemon can see") {
  options.heartbeat_url = "https://hook.test/ping";
  options.receivers.clear();
  hook.fault = http::Response{200};
  world.add_runner("metal-1");
  world.repo("app");
  run_for(10min);
  CHECK(hook.attempts.size() >= 19);
  CHECK(hook.attempts.size() <= 21);
  github.fail(GENERATE("/actions/runners", "/actions/runs"), {500});
  run_for(3min);
  hook.attempts.clear();
  run_for(20min);
  CHECK(hook.attempts.empty());
  github.fault = {};
  hook.fault = http::Response{404};
  run_for(10min);
  CHECK_CONTAINS(get("/api/v1/status"), R"("heartbeat_error":"it answered 404")");
}

TEST_CASE_METHOD(Scenario, "a dry run sends nothing") {
  options.dry_run = true;
  options.heartbeat_url = "https://hook.test/ping";
  options.receivers.push_back({.name = "fix", .kind = notify::ExecOptions{{"true"}}});
  world.queue(gpu, 1h);
  run_for(5min);
  CHECK(incidents().size() == 1);
  CHECK(slack.attempts.size() + hook.attempts.size() + commands.size() == 0);
}

TEST_CASE_METHOD(Scenario, "what ends while receivers are down reaches them as over") {
  options.receivers.push_back({.name = "oncall", .kind = pagerduty});
  const auto runners = add_runners(world, 3);
  slack.fault = pager.fault = http::Response{503};
  run_for(1min);
  set_online(runners, false);
  run_for(20min);
  set_online(runners, true);
  run_for(10min);
  slack.fault = pager.fault = std::nullopt;
  run_for(2min);
  REQUIRE(slack.messages.size() == 1);
  CHECK_CONTAINS(transcript_of(slack)[0], "✅ Recovered from heartbeat loss");
  CHECK_CONTAINS(transcript_of(slack)[0], "This message is late");
  REQUIRE(pager.messages.size() == 1);
  CHECK(field(pager.messages[0].body, "event_action") == "resolve");
}

TEST_CASE_METHOD(Scenario, "an update that has had to wait says what is so when it goes, or doesn't go") {
  options.timing.resolve_after = 1h;
  const auto runners = add_runners(world, 8);
  run_for(1min);
  runners[0]->online = false;
  run_for(10min);
  slack.fault = hook.fault = http::Response{503};
  set_online(runners, false);
  run_for(10min);
  const std::size_t still_dead = GENERATE(0, 1, 4);
  set_online({runners.begin() + static_cast<std::ptrdiff_t>(still_dead), runners.end()}, true);
  run_for(6min);
  slack.fault = hook.fault = std::nullopt;
  run_for(2min);
  CAPTURE(still_dead);
  CHECK(slack.messages.size() == (still_dead == 4 ? 2 : 1));
  CHECK_LACKS(join(transcript_of(slack), ""), "8 runners have stopped");
  for (const auto& update : hook.incidents("updated", "heartbeat_lost"))
    CHECK(list(update, "runners").size() == still_dead);
}

TEST_CASE_METHOD(Scenario, "a receiver can ask for some causes only") {
  options.receivers.back().route.causes = {"no_matching_runner"};
  add_runners(world, 1, gpu);
  world.queue(gpu);
  world.queue({"rocm"});
  run_for(15min);
  CHECK(incidents("queue_starved").size() == 2);
  REQUIRE(hook.messages.size() == 1);
  CHECK(field(hook.messages.front().body.at("incident"), "runs_on") == "rocm");
}

}  // namespace runnerwatch::test
