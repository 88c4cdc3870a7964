#include "scenarios/common.h"

namespace runnerwatch::test {
namespace {

Names events_of(const sim::Inbox& hook) {
  Names events;
  for (const auto& message : hook.messages) events.push_back(field(message.body, "event"));
  return events;
}

}  // namespace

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
  CHECK(slack.messages.size() == 4);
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
  CHECK(slack.messages.size() == 5);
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
  for (int n = 0; n < 5; ++n) world.queue({fmt::format("pool-{}", n)}, 1h);
  run_for(2min);
  CHECK(slack.messages.size() == 5);
  CHECK(slack.attempts.size() == 5);
}

TEST_CASE_METHOD(Scenario, "series stay bounded however many pools and label sets there are") {
  sim::Run& run = world.add_run();
  for (int n = 0; n < 300; ++n) {
    world.add_runner(fmt::format("metal-{}", n), {fmt::format("pool-{}", n)});
    world.queue(run, {fmt::format("wanted-{}", n)});
  }
  run_for(1min);
  const std::string page = get("/metrics");
  CHECK(metric(page, "runners") == 300);
  CHECK(metric(page, "runners", {R"(pool="other")"}) == 100);
  CHECK(metric(page, "queue_jobs") == 300);
  CHECK(metric(page, "queue_jobs", {R"(runs_on="other")"}) == 100);
}

}  // namespace runnerwatch::test
