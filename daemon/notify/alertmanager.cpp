#include <boost/json/value_from.hpp>

#include "crypto/crypto.h"
#include "http/url.h"
#include "notify/receiver.h"

namespace runnerwatch::notify {
namespace {

namespace json = boost::json;

// An alert outlasts this many missed resends, so that a restart doesn't end it.
constexpr int resends_in_a_life = 10;
// Longer than any request may take.
constexpr Duration clock_tolerance = 90s;

std::string line(std::string_view text) { return shorten(printable(text), 2000); }

// Labels are the alert's identity. They hold nothing that differs between two daemons or drifts while it lasts.
Notes labels_of(const detect::Finding& finding) {
  Notes labels{{"alertname", finding.key.kind},
               {"kind", finding.key.kind},
               {"service", "runnerwatch"},
               {"severity", std::string(name_of(finding.severity))},
               {"scope", finding.key.scope},
               {"pool", printable(finding.pool)},
               {"owner", printable(join(finding.owners, ", "))},
               {"runs_on", printable(finding.runs_on())},
               {"version", finding.key.kind == "runner_outdated" ? finding.key.subject : ""}};
  std::erase_if(labels, [](const auto& label) { return label.second.empty(); });
  return labels;
}

json::object alert_of(const alert::Incident& incident, const Notes& labels, Duration clock_lead, Time ends) {
  const alert::WordedFinding& finding = incident.finding;
  json::object annotations{{"summary", line(finding.summary)},
                           {"description", line(finding.impact + " " + join(finding.evidence, " "))},
                           {"advice", line(finding.advice)},
                           {"runbook", alert::runbook_of(incident)},
                           {"incident", incident.id}};
  if (const std::string url = link_of(incident, alert::Link::To::pools_runbook).url; !url.empty())
    annotations["runbook_url"] = url;
  if (!finding.cause.empty()) annotations["cause"] = finding.cause;
  if (incident.ending) {
    annotations["resolution"] = name_of(incident.ending->resolution);
    annotations["outcome"] = line(incident.ending->outcome);
  }
  json::object alert{{"labels", json::value_from(labels)},
                     {"annotations", std::move(annotations)},
                     {"startsAt", iso_time(std::min(finding.since + clock_lead, ends))},
                     {"endsAt", iso_time(ends)}};
  if (!finding.links.empty() && http::parse_url(finding.links.front().url))
    alert["generatorURL"] = finding.links.front().url;
  if (const std::string page = link_of(incident, alert::Link::To::own_page).url; !page.empty())
    alert["generatorURL"] = page;
  return alert;
}

class Alertmanager final : public Receiver {
 public:
  Alertmanager(std::string url, const AlertmanagerOptions& options)
      : url_(std::move(url)), resend_every_(options.resend_every), headers_(options.headers) {}

  SendingRules sending_rules() const override {
    return {.refresh_every = resend_every_, .refreshes_at_once = 64, .holds_open = true};
  }

  Action render(const Batch& batch, Time our_time) override {
    rendered_at_ = our_time;
    const Time now = our_time + clock_lead_;
    json::array alerts;
    for (const auto& [delivery, labels_sent] : batch) {
      const alert::Incident& incident = delivery.incident;
      const Notes labels = labels_of(incident.finding);
      // Under another severity it is another alert, and the old one would linger.
      if (labels_sent.contains("alertname") && labels_sent != labels)
        alerts.push_back(alert_of(incident, labels_sent, clock_lead_, now));
      alerts.push_back(alert_of(incident, labels, clock_lead_,
                                incident.resolved_at ? now : now + resends_in_a_life * resend_every_));
    }
    return post_json(url_ + "/api/v2/alerts", alerts, headers_);
  }

  Outcome judge(const http::Response& response, const Batch& batch) override {
    Outcome outcome = outcome_for(response, "Alertmanager at " + http::parse_url(url_)->origin.authority(),
                                  "check that the URL is its own address, with any path prefix");
    if (outcome.kind != Outcome::Kind::delivered) return outcome;
    if (learn_clock(response)) return {Outcome::Kind::retry, "Alertmanager's clock differs from the daemon's"};
    for (const Item& item : batch) item.notes = labels_of(item.delivery.incident.finding);
    return outcome;
  }

  std::string destination() const override { return url_; }
  std::string instance() const override { return crypto::short_hash(url_); }

 private:
  // By a clock that is behind, as after a suspension, each alert would have ended before it arrived.
  // Returns whether the last request went by a wrong one.
  bool learn_clock(const http::Response& response) {
    const auto date = http::date_of(response);
    if (!date || std::chrono::abs(*date - rendered_at_ - clock_lead_) < clock_tolerance) return false;
    clock_lead_ = *date - rendered_at_;
    return true;
  }

  std::string url_;
  Duration resend_every_;
  http::Headers headers_;
  Time rendered_at_;
  Duration clock_lead_{};
};

}  // namespace

Receivers AlertmanagerOptions::make() const {
  Receivers instances;
  for (const std::string& url : urls) instances.push_back(std::make_shared<Alertmanager>(url, *this));
  return instances;
}

}  // namespace runnerwatch::notify
