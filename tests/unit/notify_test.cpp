#include <boost/json/parse.hpp>

#include "loopback/system.h"
#include "notify/receiver.h"
#include "notify/slack_message.h"
#include "sim/inbox.h"
#include "sim/views.h"
#include "support/catch.h"

namespace runnerwatch::test {
namespace {

const Time now = *parse_iso_time("2026-12-25T09:59:00Z");

alert::Delivery starved() {
  return {"d-1",
          alert::Event::firing,
          {.id = "abc",
           .finding = {{.key = {"queue_starved", "acme", "gpu"},
                        .severity = detect::Severity::critical,
                        .since = now - 47min,
                        .confirmed_at = now},
                       "queue starvation for gpu",
                       "14 jobs have waited up to 47m for gpu",
                       "Runs are held up.",
                       {"Offline: dgx-06."},
                       "Bring a runner back.",
                       {{"Oldest job", "https://github.test/job?a=1&b=2"}}}}};
}

boost::json::object for_slack(const alert::Delivery& delivery, Time at) {
  return notify::slack_message(text::chat_message({&delivery}, {}, at));
}

}  // namespace

TEST_CASE("a Slack message says what, the impact, since when, the evidence, links and the next step") {
  CHECK(sim::as_read(for_slack(starved(), now)) ==
        "🔴 Critical: queue starvation for gpu\n"
        "14 jobs have waited up to 47m for gpu.\n"
        "Impact: Runs are held up.\n"
        "Since 2026-12-25 09:12 UTC (47m ago)\n"
        "• Offline: dgx-06.\n"
        "[Oldest job]\n"
        "Next step: Bring a runner back.\n"
        "To silence it, unless it gets worse: `runnerwatch silence add --kind queue_starved --scope acme --incident "
        "abc --for 2h --reason "
        "'working on it'`\n"
        "acme · runbook.md#queue_starved · incident abc\n");
}

TEST_CASE("names do nothing in Slack, and can't push a message past its limits") {
  std::string name;
  for (int n = 0; n < 400; ++n) name += "<!channel> *é* &\n";
  alert::Delivery delivery = starved();
  alert::WordedFinding& finding = delivery.incident.finding;
  finding.title = finding.summary = finding.impact = finding.advice = name;
  finding.evidence.assign(500, name);
  finding.links = {{"Job", "https://github.test/|x><!channel>"}};

  const boost::json::value message = for_slack(delivery, now);
  CHECK(sim::slack_objection(message).empty());
  CHECK_CONTAINS(field(message, "text"), "&lt;!channel&gt; *é* &amp;");
  for (const auto& block : message.at("blocks").as_array()) {
    const auto* text = block.as_object().if_contains("text");
    if (text && field(*text, "type") == "mrkdwn") CHECK_LACKS(field(*text, "text"), "channel");
  }
}

TEST_CASE("a message says when its evidence is old") {
  CHECK_CONTAINS(sim::as_read(for_slack(starved(), now + 2h)), "last confirmed 2h ago");
}

TEST_CASE("only a recovery is worded as good news") {
  alert::Delivery delivery = starved();
  delivery.event = alert::Event::resolved;
  delivery.incident.clear_since = now;
  delivery.incident.ending = {{detect::Resolution::recovered}, "All is well."};
  CHECK_CONTAINS(field(for_slack(delivery, now), "text"), "✅ Recovered");
  delivery.incident.ending = {{detect::Resolution::jobs_cancelled}, "They were cancelled."};
  CHECK_LACKS(field(for_slack(delivery, now), "text"), "✅");
}

TEST_CASE("a webhook is signed as openssl would sign it") {
  notify::Notes notes;
  const auto receiver = notify::WebhookOptions{"https://hook.test/", "s3cret"}.make().at(0);
  const auto request = std::get<http::Request>(receiver->render({{starved(), notes}}, now));
  const std::string digest =
      Process({"openssl", "dgst", "-sha256", "-hmac", "s3cret", "-r"}, {}, request.body).wait().out;
  CHECK(http::header(request.headers, "X-Runnerwatch-Signature-256") == "sha256=" + digest.substr(0, 64));
  const auto event = boost::json::parse(request.body);
  CHECK(field(event, "version") == "1");
  CHECK(field(event, "delivery_id") == "d-1");
  CHECK(event.at("incident").at("resolution").is_null());
}

TEST_CASE("an alert is sent again by Alertmanager's clock when the daemon's is behind") {
  const Time behind = *parse_iso_time("2026-03-02T09:00:00Z");
  const auto receiver = notify::AlertmanagerOptions{{"http://am.test"}}.make().at(0);
  const alert::Delivery delivery{.incident = {.finding = {{.since = behind}}}};
  notify::Notes notes;
  const notify::Batch batch{{delivery, notes}};
  const auto ends_at = [&] {
    return field(boost::json::parse(std::get<http::Request>(receiver->render(batch, behind)).body).at(0), "endsAt");
  };
  const http::Response taken{200, {{"Date", "Mon, 02 Mar 2026 12:00:00 GMT"}}};
  CHECK(ends_at() == "2026-03-02T09:10:00Z");
  CHECK(receiver->judge(taken, batch).kind == notify::Outcome::Kind::retry);
  CHECK(ends_at() == "2026-03-02T12:10:00Z");
  CHECK(receiver->judge(taken, batch).kind == notify::Outcome::Kind::delivered);
}

TEST_CASE("an incident's lists stop at 1,000") {
  alert::Incident incident = starved().incident;
  for (fleet::Id id = 1; id <= 1500; ++id)
    incident.finding.add(detect::JobRef{.id = id, .repo = id < 1500 ? "acme/app" : "acme/lib"});
  CHECK(to_json(incident).at("repos").as_array().size() == 2);
  CHECK(to_json(incident).at("job_ids").as_array().size() == 1000);
}

TEST_CASE("the simulated Slack and PagerDuty refuse what the real ones would") {
  const auto status = [](sim::Inbox::Kind kind, const boost::json::value& body) {
    return sim::Inbox(kind).answer(notify::post_json("/", body), now).status;
  };
  boost::json::object message = for_slack(starved(), now);
  CHECK(status(sim::Inbox::Kind::slack, message) == 200);
  boost::json::array& blocks = message["blocks"].as_array();
  SECTION("blocks") { blocks.resize(51, blocks[1]); }
  SECTION("header") { blocks[0].at("text").at("text") = std::string(151, 'x'); }
  SECTION("section") { blocks[1].at("text").at("text") = std::string(3001, 'x'); }
  SECTION("fields") { blocks[1].as_object()["fields"] = boost::json::array(11, blocks[1].at("text")); }
  SECTION("text") { message.erase("text"); }
  CHECK(status(sim::Inbox::Kind::slack, message) == 400);

  const auto event = [](std::size_t key, std::size_t summary) {
    const boost::json::object payload{{"summary", std::string(summary, 'x')}, {"source", "a"}, {"severity", "info"}};
    return boost::json::object{{"routing_key", sim::routing_key},
                               {"event_action", "trigger"},
                               {"dedup_key", std::string(key, 'x')},
                               {"payload", payload}};
  };
  CHECK(status(sim::Inbox::Kind::pagerduty, event(255, 1024)) == 202);
  CHECK(status(sim::Inbox::Kind::pagerduty, event(256, 1)) == 400);
  CHECK(status(sim::Inbox::Kind::pagerduty, event(1, 1025)) == 400);
}

}  // namespace runnerwatch::test
