#include <fmt/format.h>

#include "crypto/crypto.h"
#include "http/url.h"
#include "notify/receiver.h"

namespace runnerwatch::notify {
namespace {

namespace json = boost::json;

constexpr std::size_t summary_limit = 1024;

// From what is wrong, not from the incident's id, so that a second daemon or a lost state pages nobody twice.
std::string dedup_key(const detect::Key& key) {
  return "runnerwatch-" + crypto::sha256_hex(fmt::format("{}\n{}\n{}", key.kind, key.scope, key.subject)).substr(0, 32);
}

std::string summary_line(std::string_view text) { return shorten(printable(text), summary_limit); }

// An event may not pass 512 KB, so the lists are summed up.
json::object payload(const alert::Delivery& delivery) {
  const alert::Incident& incident = delivery.incident;
  const alert::WordedFinding& finding = incident.finding;
  json::array evidence;
  for (std::size_t i = 0; i < std::min<std::size_t>(finding.evidence.size(), 20); ++i)
    evidence.emplace_back(summary_line(finding.evidence[i]));
  json::object payload{
      {"summary", summary_line(fmt::format("[{}] {}", finding.key.scope, finding.summary))},
      {"source", finding.key.scope},
      {"severity", name_of(finding.severity)},
      {"timestamp", iso_time(finding.since)},
      {"class", finding.key.kind},
      {"custom_details", json::object{{"incident", delivery.story ? delivery.story->lead : incident.id},
                                      {"cause", finding.cause},
                                      {"runbook", alert::runbook_of(incident)},
                                      {"impact", summary_line(finding.impact)},
                                      {"evidence", std::move(evidence)},
                                      {"advice", summary_line(finding.advice)}}}};
  if (!finding.owners.empty()) payload["group"] = shorten(printable(join(finding.owners, ", ")), 255);
  if (!finding.pool.empty()) payload["component"] = shorten(printable(finding.pool), 255);
  if (!delivery.story) return payload;
  json::object& details = payload["custom_details"].as_object();
  details["story"] = delivery.story->id;
  details["reach"] = delivery.story->reach;
  json::array& incidents = details["incidents"].emplace_array();
  for (const std::string& line : delivery.story->details) incidents.emplace_back(summary_line(line));
  return payload;
}

class PagerDuty final : public Receiver {
 public:
  explicit PagerDuty(PagerDutyOptions options) : options_(std::move(options)) {}

  // It takes about 120 events a minute for each key.
  SendingRules sending_rules() const override {
    return {.hears_stories = true, .spacing = 500ms, .holds_open = true, .pages = true, .may_reword_retries = true};
  }

  Action render(const Batch& batch, Time /*now*/) override {
    const alert::Incident& incident = batch.front().delivery.incident;
    const bool is_over = incident.ending || incident.resolved_at;
    json::object event{{"routing_key", options_.routing_key},
                       {"event_action", is_over ? "resolve" : "trigger"},
                       {"dedup_key", dedup_key(key_of(batch.front().delivery))}};
    if (is_over) return post_json(options_.url, event);
    event["client"] = "runnerwatch";
    event["payload"] = payload(batch.front().delivery);
    json::array& links = event["links"].emplace_array();
    for (const alert::Link& link : incident.finding.links) {
      if (link.url.size() <= summary_limit && http::parse_url(link.url))
        links.push_back(json::object{{"href", link.url}, {"text", link.title}});
    }
    return post_json(options_.url, event);
  }

  Outcome judge(const http::Response& response, const Batch& /*batch*/) override {
    return outcome_for(response, "PagerDuty",
                       "check that routing_key_file holds the 32-character key of an Events API v2 integration");
  }

  std::string destination() const override { return options_.routing_key; }

 private:
  PagerDutyOptions options_;
};

}  // namespace

Receivers PagerDutyOptions::make() const { return {std::make_shared<PagerDuty>(*this)}; }

}  // namespace runnerwatch::notify
