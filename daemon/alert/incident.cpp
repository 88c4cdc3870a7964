#include "alert/incident.h"

#include <span>

#include <boost/json/value.hpp>

namespace runnerwatch::alert {
namespace {

namespace json = boost::json;

template <typename Item>
json::array list_of(const std::vector<Item>& items, std::size_t longest) {
  json::array list;
  for (const Item& item : std::span(items).first(std::min(items.size(), longest))) list.emplace_back(item);
  return list;
}

json::value or_null(std::string_view text) { return text.empty() ? json::value() : json::value(text); }

json::value or_null(const std::optional<Time>& time) { return or_null(time ? iso_time(*time) : ""); }

json::value or_null(fleet::Id id) { return id == 0 ? json::value() : json::value(id); }

std::string_view state_of(const Incident& incident) {
  if (incident.resolved_at) return "ended";
  return is_clearing(incident) ? "clearing" : "active";
}

}  // namespace

bool is_clearing(const Incident& incident) { return incident.clear_since != never; }

std::string runbook_of(const Incident& incident) { return "runbook.md#" + incident.finding.key.kind; }

std::string page_url_of(const Incident& incident) {
  const auto link = std::ranges::find(incident.finding.links, page_link, &detect::Link::title);
  return link == incident.finding.links.end() ? "" : link->url;
}

json::array host_causes_of(const Incident& incident, std::size_t longest) {
  json::array causes;
  for (const detect::RunnerCause& each : incident.finding.host_causes) {
    if (causes.size() < longest)
      causes.push_back(json::object{{"runner", each.runner}, {"cause", name_of(each.cause)}, {"detail", each.detail}});
  }
  return causes;
}

json::object to_json(const detect::JobRef& job) {
  return {{"id", job.id},
          {"run_id", or_null(job.run)},
          {"repo", or_null(job.repo)},
          {"name", or_null(job.name)},
          {"url", or_null(job.url)},
          {"runner", or_null(job.runner)}};
}

json::object to_json(const Incident& incident, std::size_t longest) {
  const detect::Finding& finding = incident.finding;
  const auto* old = finding.as<detect::OldVersion>();
  json::array links;
  for (const detect::Link& link : finding.links)
    links.push_back(json::object{{"title", link.title}, {"url", link.url}});
  json::array jobs;
  for (const detect::JobRef& job : finding.jobs) {
    if (job.id != 0 && jobs.size() < longest) jobs.push_back(to_json(job));
  }
  return {{"id", incident.id},
          {"kind", finding.key.kind},
          {"severity", name_of(finding.severity)},
          {"scope", finding.key.scope},
          {"pool", or_null(finding.pool)},
          {"cause", or_null(finding.cause)},
          {"summary", finding.summary},
          {"impact", finding.impact},
          {"evidence", list_of(finding.evidence, longest)},
          {"advice", finding.advice},
          {"runbook", runbook_of(incident)},
          {"since", iso_time(finding.since)},
          {"runners", list_of(finding.runner_names(), longest)},
          {"job_ids", list_of(finding.job_ids(), longest)},
          {"runs_on", or_null(finding.runs_on())},
          {"repos", list_of(finding.repos(), longest)},
          {"caused_by", or_null(incident.caused_by)},
          {"version", or_null(old ? old->version.text() : "")},
          {"latest_version", or_null(old && old->latest ? old->latest->text() : "")},
          {"deadline", or_null(finding.deadline())},
          {"links", std::move(links)},
          {"silenced", incident.silenced},
          {"resolved_at", or_null(incident.resolved_at)},
          {"resolution", or_null(incident.ending ? name_of(incident.ending->resolution) : "")},
          {"outcome", or_null(incident.ending ? incident.ending->outcome : "")},
          {"state", state_of(incident)},
          {"story", incident.story.empty() ? incident.id : incident.story},
          {"jobs", std::move(jobs)},
          {"host_causes", host_causes_of(incident, longest)}};
}

}  // namespace runnerwatch::alert
