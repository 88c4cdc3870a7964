#include "alert/incidents/incident.h"

#include <utility>

#include "base/json_line.h"

namespace runnerwatch::alert {
namespace {

namespace json = boost::json;

template <typename Item>
json::array first_of(const std::vector<Item>& items, std::size_t longest) {
  json::array list;
  for (const Item& item : std::span(items).first(std::min(items.size(), longest))) list.emplace_back(item);
  return list;
}

json::value id_or_null(fleet::Id id) { return id == 0 ? json::value() : json::value(id); }

std::string_view state_of(const Incident& incident) {
  if (incident.resolved_at) return "ended";
  return is_clearing(incident) ? "clearing" : "active";
}

}  // namespace

void Gravity::add(const detect::Finding& finding) {
  severity = std::max(severity, finding.severity);
  runners += finding.churns() ? 0 : finding.runners.size();
  pool_is_down = pool_is_down || finding.pool_is_down();
}

bool Gravity::exceeds(const Gravity& earlier) const {
  return severity > earlier.severity || (earlier.runners > 0 && runners >= 3 * earlier.runners) ||
         (pool_is_down && !earlier.pool_is_down);
}

const Incident* find_by_id_or_story(const Incidents& incidents, const std::string& id) {
  auto found = std::ranges::find(incidents, id, &Incident::id);
  if (found == incidents.end()) found = std::ranges::find(incidents, id, &Incident::story);
  return found == incidents.end() ? nullptr : *found;
}

bool is_clearing(const Incident& incident) { return incident.clear_since != never; }

Incident with_every_job(Incident incident) {
  for (detect::JobRef& job : std::exchange(incident.earlier_jobs, {})) incident.finding.add(std::move(job));
  return incident;
}

std::string runbook_of(const Incident& incident) { return "runbook.md#" + incident.finding.key.kind; }

Link link_of(const Incident& incident, Link::To to) {
  const auto link = std::ranges::find(incident.finding.links, to, &Link::to);
  return link == incident.finding.links.end() ? Link{} : *link;
}

Link link_to_page(std::string url) { return {.title = "Status", .url = std::move(url), .to = Link::To::own_page}; }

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
          {"run_id", id_or_null(job.run)},
          {"repo", text_or_null(job.repo)},
          {"name", text_or_null(job.name)},
          {"url", text_or_null(job.url)},
          {"runner", text_or_null(job.runner)}};
}

json::object to_json(const Incident& incident, std::size_t longest) {
  if (!incident.earlier_jobs.empty()) return to_json(with_every_job(incident), longest);
  const WordedFinding& finding = incident.finding;
  const auto latest = finding.latest_version();
  json::array links;
  for (const Link& link : finding.links) links.push_back(json::object{{"title", link.title}, {"url", link.url}});
  json::array jobs;
  for (const detect::JobRef& job : finding.jobs) {
    if (job.id != 0 && jobs.size() < longest) jobs.push_back(to_json(job));
  }
  return {{"id", incident.id},
          {"kind", finding.key.kind},
          {"severity", name_of(finding.severity)},
          {"scope", finding.key.scope},
          {"pool", text_or_null(finding.pool)},
          {"cause", text_or_null(finding.cause)},
          {"summary", finding.summary},
          {"impact", finding.impact},
          {"evidence", first_of(finding.evidence, longest)},
          {"advice", finding.advice},
          {"runbook", runbook_of(incident)},
          {"runbook_url", text_or_null(link_of(incident, Link::To::pools_runbook).url)},
          {"owner", text_or_null(join(finding.owners, ", "))},
          {"acknowledged_by", text_or_null(incident.acknowledged ? incident.acknowledged->by : "")},
          {"since", iso_time(finding.since)},
          {"runners", first_of(finding.runner_names(), longest)},
          {"job_ids", first_of(finding.job_ids(), longest)},
          {"runs_on", text_or_null(finding.runs_on())},
          {"repos", first_of(finding.repos(), longest)},
          {"caused_by", text_or_null(incident.caused_by)},
          {"version", text_or_null(finding.key.kind == "runner_outdated" ? finding.key.subject : "")},
          {"latest_version", text_or_null(latest ? latest->text() : "")},
          {"deadline", time_or_null(finding.deadline())},
          {"links", std::move(links)},
          {"silenced", incident.silenced},
          {"resolved_at", time_or_null(incident.resolved_at)},
          {"resolution", text_or_null(incident.ending ? name_of(incident.ending->resolution) : "")},
          {"outcome", text_or_null(incident.ending ? incident.ending->outcome : "")},
          {"state", state_of(incident)},
          {"ended_unseen", incident.ended_unseen},
          {"actions_taken", text_or_null(incident.actions.text)},
          {"story", incident.story.empty() ? incident.id : incident.story},
          {"jobs", std::move(jobs)},
          {"host_causes", host_causes_of(incident, longest)}};
}

}  // namespace runnerwatch::alert
