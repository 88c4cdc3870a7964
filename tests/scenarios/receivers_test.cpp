#include "loopback/system.h"
#include "scenarios/common.h"

namespace runnerwatch::test {
namespace {

// One runner of four is lost, then two more, then all return.
void play_an_outage(Scenario& scenario) {
  const auto runners = add_runners(scenario.world, 4);
  scenario.run_for(1min);
  runners[0]->online = false;
  scenario.run_for(8min);
  runners[1]->online = runners[2]->online = false;
  scenario.run_for(8min);
  for (sim::Runner* runner : runners) runner->online = true;
  scenario.run_for(5min);
}

void end_command(Scenario& scenario, std::size_t number, Command::Result::Kind kind) {
  scenario.commands.at(number).done({kind, kind == Command::Result::Kind::succeeded ? "" : "fix exited with 1"},
                                    scenario.world.now);
}

}  // namespace

TEST_CASE_METHOD(Scenario, "a Slack bot follows up in the first message's thread, and edits that message") {
  options.receivers = {{.name = "bot", .kind = slack_bot}};
  play_an_outage(*this);
  CHECK(bot.attempts.size() == bot.messages.size());
  REQUIRE(bot.shown.size() == 3);
  const auto& [first_ts, first] = *bot.shown.begin();
  const auto& update = std::next(bot.shown.begin())->second;
  const auto& end = bot.shown.rbegin()->second;
  CHECK_CONTAINS(sim::as_read(bot.messages[0].body), "🟠 Warning: heartbeat loss");
  CHECK_CONTAINS(sim::as_read(bot.messages[2].body), "🔴 Critical, updated");
  CHECK(field(bot.messages[2].body, "ts") == first_ts);
  CHECK_CONTAINS(sim::as_read(first), "✅ Recovered");
  CHECK(field(update, "thread_ts") == first_ts);
  CHECK(field(update, "reply_broadcast") == "true");
  CHECK(field(end, "thread_ts") == first_ts);
  CHECK(monitor().dispatcher().all().at("bot").outbox->backlog().notes.empty());
}

TEST_CASE_METHOD(Scenario, "a Slack bot whose first message was deleted posts a new one") {
  options.receivers = {{.name = "bot", .kind = slack_bot}};
  sim::Job& job = world.queue(gpu, 1h);
  run_for(3min);
  bot.shown.clear();
  world.finish(job, "cancelled");
  run_for(10min);
  REQUIRE(bot.shown.size() == 1);
  CHECK_CONTAINS(sim::as_read(bot.shown.begin()->second), "Closed, not fixed");
}

TEST_CASE_METHOD(Scenario, "first messages are edited when their ends go out in a digest") {
  options.receivers = {{.name = "bot", .kind = slack_bot}};
  std::vector<sim::Runner*> runners;
  runners.reserve(6);
  for (int n = 0; n < 6; ++n) runners.push_back(add_runners(world, 1, {fmt::format("pool-{}", n)}).front());
  for (sim::Runner* runner : runners) {
    run_for(3min);
    runner->online = false;
  }
  run_for(10min);
  for (sim::Runner* runner : runners) runner->online = true;
  run_for(5min);
  CHECK(bot.shown.size() == 7);
  for (const auto& [_, message] : bot.shown) CHECK(sim::as_read(message).starts_with("✅"));
}

TEST_CASE_METHOD(Scenario, "a refusal is not retried, has a remedy, and is made up for by a reload") {
  notify::SlackOptions wrong = slack_bot;
  wrong.channel = "#nowhere";
  options.receivers = {{.name = "bot", .kind = wrong}};
  world.queue(gpu, 1h);
  run_for(1h);
  CHECK(bot.attempts.size() == 1);
  CHECK_CONTAINS(get("/api/v1/status"), "Slack answered channel_not_found; check the channel");
  CHECK(metric(get("/metrics"), "receiver_up") == 0);
  CHECK(metric(get("/metrics"), "notifications_dropped_total") == 1);

  options.receivers[0].kind = slack_bot;
  reload();
  run_for(5s);
  REQUIRE(bot.messages.size() == 1);
  CHECK_CONTAINS(sim::as_read(bot.messages[0].body), "🔴 Critical: queue starvation");
  CHECK(metric(get("/metrics"), "receiver_up") == 1);
}

TEST_CASE_METHOD(Scenario, "PagerDuty is triggered and resolved under one key") {
  options.receivers = {{.name = "oncall", .kind = pagerduty}};
  play_an_outage(*this);
  REQUIRE(pager.messages.size() == 3);
  CHECK(field(pager.messages[0].body.at("payload"), "severity") == "warning");
  CHECK(field(pager.messages[1].body.at("payload"), "severity") == "critical");
  CHECK(field(pager.messages[2].body, "event_action") == "resolve");
  for (const auto& message : pager.messages)
    CHECK(message.body.at("dedup_key") == pager.messages[0].body.at("dedup_key"));
}

TEST_CASE_METHOD(Scenario, "hundreds of incidents with long names stay within Slack's and PagerDuty's limits") {
  options.receivers.push_back({.name = "oncall", .kind = pagerduty});
  latency = 5ms;
  sim::Run& run = world.add_run("app", 1h);
  const auto [apart, stories] = GENERATE(table<Duration, std::size_t>({{0s, 1}, {4min, 300}}));
  for (int n = 0; n < 300; ++n) world.queue(run, {fmt::format("{}{:é<900}", n, "<!channel>")}, 1h + n * apart);
  run_for(10min);
  CHECK(pager.messages.size() == stories);
  CHECK(pager.attempts.size() == stories);
  CHECK(slack.messages.size() == 1);
  CHECK(slack.attempts.size() == 1);
}

TEST_CASE_METHOD(Scenario, "each Alertmanager is sent stable labels before they run out, and no stale severity") {
  options.receivers = {
      {.name = "am", .kind = notify::AlertmanagerOptions{{"https://hook.test/a", "https://hook.test/b"}}}};
  play_an_outage(*this);
  for (const std::string instance : {"a", "b"}) {
    std::map<std::string, Time> ends;  // By labels.
    for (const auto& message : hook.messages) {
      if (message.url != "https://hook.test/" + instance + "/api/v2/alerts") continue;
      for (const auto& alert : message.body.as_array()) {
        const auto [known, is_new] = ends.try_emplace(field(alert, "labels"));
        CHECK((is_new || known->second > message.at + 5min));
        known->second = *parse_iso_time(field(alert, "endsAt"));
      }
      CHECK(std::ranges::count_if(ends, [&](const auto& alert) { return alert.second > message.at; }) <= 1);
    }
    CHECK(ends.size() == 2);
    for (const auto& [_, end] : ends) CHECK(end < world.now);
  }
  CHECK(metric(get("/metrics"), "notifications_total") == 6);
}

TEST_CASE_METHOD(Scenario, "commands keep to their cap, and one that fails holds up no other and is given up") {
  using Kind = Command::Result::Kind;
  options.receivers = {{.name = "fix", .kind = notify::ExecOptions{{"fix"}, 30s, 2, 3}}};
  for (const char* label : {"a", "b", "c"}) world.queue({label}, 1h);
  run_for(5min);
  REQUIRE(commands.size() == 2);
  end_command(*this, 0, Kind::failed);
  run_for(100ms);
  REQUIRE(commands.size() == 3);
  end_command(*this, 1, Kind::succeeded);
  end_command(*this, 2, Kind::succeeded);
  for (const std::size_t retry : {3, 4}) {
    run_for(5s);
    REQUIRE(commands.size() == retry + 1);
    CHECK(commands[retry].input == commands[0].input);
    end_command(*this, retry, Kind::failed);
  }
  run_for(1h);
  CHECK(commands.size() == 5);
  CHECK_CONTAINS(get("/api/v1/status"), "fix exited with 1, at each of 3 attempts");
}

TEST_CASE_METHOD(Scenario, "an Alertmanager that refused an alert gets it with the next resend") {
  options.receivers = {{.name = "am", .kind = notify::AlertmanagerOptions{{"https://hook.test"}}}};
  hook.fault = http::Response{404};
  world.queue(gpu, 1h);
  run_for(5min);
  hook.fault.reset();
  run_for(65s);
  CHECK_FALSE(hook.messages.empty());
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

TEST_CASE_METHOD(Scenario, "Teams gets each story as cards that Microsoft's library finds valid, and that fit") {
  options.policy.page_url = "https://ci.test";
  options.receivers = {{.name = "teams", .kind = notify::TeamsOptions{"https://hook.test/"}}};
  add_runners(world, 2, gpu);
  sim::Runner& odd = world.add_runner("[click](https://x.test) **b**", gpu);
  run_for(1min);
  odd.online = false;
  run_for(8min);
  odd.online = true;
  run_for(5min);
  REQUIRE(hook.messages.size() == 2);
  const Names cards{boost::json::serialize(hook.messages[0].body), boost::json::serialize(hook.messages[1].body)};
  CHECK_CONTAINS(cards[0], odd.name);
  CHECK_LACKS(cards[0], R"("TextBlock")");
  CHECK_CONTAINS(cards[1], "Recovered");
  const std::string spoilt =
      R"({"attachments": [{"content": {"type": "AdaptiveCard", "version": "1.2", "body": [{"type": "Text"}]}}]})";
  CHECK_CONTAINS(Process({"node", SOURCE_DIR "/tests/web/check_cards.js"}, {}, join({cards[0], cards[1], spoilt}, "\n"))
                     .wait()
                     .out,
                 "valid\nvalid\nUnknown element");

  alert::Delivery wordy{.incident = {.finding = {{},
                                                 "title",
                                                 std::string(3000, '"'),
                                                 std::string(3000, '"'),
                                                 Names(6, std::string(480, '"')),
                                                 std::string(3000, '"')}}};
  notify::Notes notes;
  CHECK(std::get<http::Request>(options.receivers[0].make()[0]->render({{wordy, notes}}, world.now)).body.size() <
        28'000);
}

}  // namespace runnerwatch::test
