#include "core/buttons.h"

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
  SECTION("a silence that comes and goes") {
    ask("POST", "/api/v1/silences", R"({"for": "10m", "reason": "new disk", "scope": "*"})");
    run_for(20min);
    CHECK((slack.messages.size() == 1 && hook.messages.size() == 1));
    run_for(41min);
  }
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

}  // namespace runnerwatch::test
