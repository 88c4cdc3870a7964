#include "core/buttons.h"
#include "report/headlines.h"
#include "scenarios/acting.h"
#include "scenarios/page.h"
#include "sim/slack.h"

namespace runnerwatch::test {
namespace {

struct Pressing : Acting {
  Pressing() {
    notify::SlackOptions with_buttons = slack_bot;
    with_buttons.app_token = sim::slack_app_token;
    with_buttons.buttons = {"bot", true, true};
    options.receivers = {{.name = "bot", .kind = with_buttons}};
    options.actions.drain->automatic = false;
  }

  const boost::json::value& first_message() const { return bot.shown.begin()->second; }

  std::string press(const boost::json::value& message, std::string_view label, const std::string& user = "U0OPS") {
    const std::string answer = core::take_press(
        monitor(), *notify::decode_frame(sim::press_of(message, label, user)).press, {"U0OPS", "U0TWO"}, world.now);
    run_for(5s);
    return answer;
  }

  std::vector<sim::Runner*> runners = add_runners(world, 6, gpu);
};

struct BehindAProxy : Scenario {
  BehindAProxy() {
    access = {.admin_token = "admin", .user_header = "X-Email", .proxy_secret = "s3cret", .operators = {"*@ops.test"}};
    run_for(1min);
  }

  int status_for(const std::string& method, http::Headers headers) const {
    headers.insert(headers.end(), {{"X-Runnerwatch-Proxy", "s3cret"}, {"Host", "ci.test"}});
    return respond({method, "/api/v1/silences", headers, R"({"scope": "*", "for": "1h", "reason": "work"})"}).status;
  }
};

}  // namespace

TEST_CASE_METHOD(Stored, "an acknowledged story sends no reminder for a day, or until it gets worse") {
  const auto runners = add_runners(world, 8);
  between_saves = 10min;
  run_for(1min);
  runners[0]->online = false;
  run_for(10min);
  const std::string route = "/api/v1/incidents/" + field(incident("heartbeat_lost"), "id") + "/ack";
  CHECK(ask("POST", "/api/v1/incidents/0123456789ab/ack").status == 404);
  CHECK(respond({"POST", route}).status == 401);
  CHECK(ask("POST", route).status == 200);
  crash();
  run_for(23h);
  CHECK(field(incident("heartbeat_lost"), "acknowledged_by") == "admin");
  CHECK((slack.messages.size() == 1 && hook.messages.size() == 1));
  SECTION("a day") {
    run_for(61min);
    CHECK_CONTAINS(headers_of(slack).back(), "still open");
  }
  SECTION("worse") {
    runners[1]->online = runners[2]->online = false;
    run_for(10min);
    CHECK_CONTAINS(transcript_of(slack).back(), "3 runners");
  }
  CHECK(incident("heartbeat_lost").at("acknowledged_by").is_null());
}

TEST_CASE_METHOD(Pressing, "an operator's press shows in the message, and a second or a late one does no harm") {
  run_for(1min);
  runners[0]->online = false;
  run_for(8min);
  const boost::json::value sent = first_message();
  CHECK_CONTAINS(press(sent, "Acknowledge", "U0DEV"), "Only this receiver's operators");
  CHECK(incident("heartbeat_lost").at("acknowledged_by").is_null());
  press(sent, "Acknowledge");
  CHECK_CONTAINS(press(sent, "Acknowledge", "U0TWO"), "by name-of-U0OPS");
  CHECK_CONTAINS(sim::as_read(first_message()), "Acknowledged by name-of-U0OPS (Slack).");
  CHECK_LACKS(sim::as_read(first_message()), "(Acknowledge)");

  press(sent, "Silence", "U0TWO");
  crash();
  run_for(1min);
  CHECK_CONTAINS(press(sent, "Silence"), "already");
  CHECK(monitor().book().memory().silences.size() == 1);
  CHECK_CONTAINS(sim::as_read(first_message()), "Silenced by name-of-U0TWO (Slack).");

  runners[0]->online = true;
  run_for(5min);
  CHECK_LACKS(sim::as_read(first_message()), "(Silence");
  CHECK_CONTAINS(press(sent, "Acknowledge"), "has ended");
}

TEST_CASE_METHOD(Pressing, "buttons drain a failing runner and re-run its jobs, once") {
  options.actions.rerun->workflows = {"none"};
  run_for(1min);
  for (int n = 1; n <= 3; ++n)
    world.finish(world.start(world.queue(world.add_pull_run(n), gpu), *runners[0]), "failure", {sim::said::disk_full});
  run_for(8min);
  const boost::json::value sent = first_message();
  press(sent, "Drain metal-1");
  CHECK_CONTAINS(press(sent, "Drain metal-1"), "nothing was done");
  press(sent, "Re-run");
  press(sent, "Re-run");
  run_for(5min);
  CHECK(outcomes(actions::Kind::drain) == Names{"done"});
  CHECK(outcomes(actions::Kind::rerun) == Names{"done", "done", "done"});
  CHECK_CONTAINS(sim::as_read(first_message()), "Asked for by name-of-U0OPS (Slack).");
}

TEST_CASE_METHOD(Page, "the page shows a story's owner, and acknowledges it") {
  options.policy.pools = {
      {.name = "gpu", .labels = fleet::Labels({"gpu"}), .owner = "<b>ml</b>", .runbook = "https://wiki.test/gpu"}};
  const auto runners = add_runners(world, 3, gpu);
  run_for(1min);
  runners[0]->online = false;
  run_for(8min);
  const std::string id = field(incident("heartbeat_lost"), "id");
  open();
  log_in();
  open("#incident-" + id);
  shows({"owned by <b>ml</b>", "Runbook for gpu"});
  browser.click("Acknowledge");
  shows({"acknowledged by admin"});
  check_looks("acknowledged");
}

TEST_CASE("frames that are no press are acknowledged, and do nothing") {
  CHECK(notify::decode_frame(R"({"type": "events_api", "envelope_id": "e1"})").reply == R"({"envelope_id":"e1"})");
  for (const char* frame : {"", "[]", "{", R"({"type": "interactive", "payload": 7})"})
    CHECK_FALSE(notify::decode_frame(frame).press);
}

TEST_CASE_METHOD(BehindAProxy, "a proxy's users read, and its operators change things from our own pages") {
  const std::pair<std::string, std::string> lead{"X-Email", "lead@ops.test"};
  CHECK(respond({"GET", "/api/v1/status", {lead}}).status == 401);
  CHECK(status_for("GET", {lead, {"X-Runnerwatch-Proxy", "guessed"}}) == 401);
  CHECK(status_for("GET", {}) == 401);
  CHECK(status_for("GET", {{"X-Email", "dev@test"}}) == 200);
  CHECK(status_for("POST", {{"X-Email", "dev@test"}}) == 403);
  CHECK(status_for("POST", {lead, {"X-Email", "dev@test"}}) == 401);
  CHECK(status_for("POST", {{"X-Email", "dev@test, lead@ops.test"}}) == 401);
  CHECK(status_for("POST", {lead, {"Sec-Fetch-Site", "same-site"}}) == 403);
  CHECK(status_for("POST", {lead, {"Origin", "https://other.test"}}) == 403);
  CHECK(status_for("POST", {lead, {"Origin", "null"}}) == 403);
  CHECK(monitor().book().memory().silences.empty());
  CHECK(status_for("POST", {lead, {"Origin", "https://ci.test"}}) == 201);
  CHECK_CONTAINS(get("/api/v1/silences"), R"("by":"lead@ops.test")");
}

TEST_CASE_METHOD(Scenario, "a pool's alerts carry its owner and runbook, and reach that owner's receiver alone") {
  options.policy.pools = {{.name = "gpu",
                           .labels = fleet::Labels({"gpu"}),
                           .owner = "ml <!here>",
                           .runbook = "https://wiki.test/gpu#dead"}};
  options.receivers[1].route.owners = {"ml*"};
  const auto gpus = add_runners(world, 3, gpu);
  const auto others = add_runners(world, 3);
  run_for(1min);
  others[0]->online = false;
  run_for(30min);
  CHECK(hook.messages.empty());
  gpus[0]->online = false;
  run_for(8min);
  CHECK(field(hook.messages.at(0).body.at("incident"), "runbook_url") == "https://wiki.test/gpu#dead");
  CHECK_CONTAINS(transcript_of(slack).back(), "Owner: ml <!here>.");
  CHECK_CONTAINS(transcript_of(slack).back(), "[Runbook for gpu]");
}

TEST_CASE_METHOD(Scenario, "a cause of your own brings your own next step") {
  options.policy.causes = {{"licence", "flexlm error", judge::Blame::infrastructure, "Restart lmgrd"}};
  sim::Runner& runner = *add_runners(world, 3).front();
  run_for(1min);
  std::string url;
  for (int n = 0; n < 6; ++n) {
    run_for(1min);
    sim::Job& job = world.finish(world.start(world.queue(world.add_run(), sim::linux_labels), runner), "failure",
                                 {"FlexLM error -15"});
    url = fmt::format("https://github.com/acme/app/actions/runs/{}", job.run->id);
  }
  run_for(5min);
  CHECK_CONTAINS(get("/api/v1/explain?url=" + url), "Restart lmgrd");
  CHECK_CONTAINS(transcript_of(slack).at(0), "Next step: Restart lmgrd.");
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
  monitor().send_summary(report::headlines(made.as_object()), world.now);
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

}  // namespace runnerwatch::test
