#include "alert/incident_book.h"

#include <set>

#include <fmt/format.h>

#include "base/collections.h"

namespace runnerwatch::alert {

IncidentBook::IncidentBook(Duration resolve_after, std::uint64_t seed) : resolve_after_(resolve_after), random_(seed) {}

IncidentBook::Changes IncidentBook::update(const fleet::Survey& survey) {
  Changes changes;
  detect::OpenFindings open;
  for (const auto& [key, incident] : incidents_) open[key] = &incident.finding;

  std::set<detect::Key> firing;
  for (const detect::Detector& detector : detect::detectors()) {
    for (detect::Finding& finding : detector.find(survey, open)) {
      const detect::Key key = finding.key;
      if (!survey.fleet.policy.thresholds({key.scope, finding.pool}).raises(key.kind)) continue;
      firing.insert(key);
      if (const Incident* opened = record(std::move(finding), survey.now)) changes.opened.push_back(opened);
      open[key] = &incidents_.at(key).finding;
    }
  }
  for (auto entry = incidents_.begin(); entry != incidents_.end();) {
    if (firing.contains(entry->first) || !settle(entry->second, survey)) {
      ++entry;
      continue;
    }
    changes.resolved.push_back(std::move(entry->second));
    entry = incidents_.erase(entry);
  }
  return changes;
}

// Returns the incident if it is new.
const Incident* IncidentBook::record(detect::Finding finding, Time now) {
  const auto [entry, is_new] = incidents_.try_emplace(finding.key);
  Incident& incident = entry->second;
  if (is_new) {
    incident.id = fmt::format("{:012x}", random_() >> 16);
    incident.opened_at = now;
  } else {
    finding.since = incident.finding.since;
  }
  const Incident* cause = finding.caused_by ? find_in(incidents_, *finding.caused_by) : nullptr;
  incident.caused_by = cause ? cause->id : "";
  incident.finding = std::move(finding);
  incident.clear_since = never;
  return is_new ? &incident : nullptr;
}

// Whether it has now been clear for long enough. Time in which that is unknown starts the count again.
bool IncidentBook::settle(Incident& incident, const fleet::Survey& survey) const {
  auto ending = detect::detector_of(incident.finding.key.kind).end(survey, incident.finding);
  incident.clear_since = ending ? std::min(incident.clear_since, survey.now) : never;
  if (!ending || survey.now - incident.clear_since < resolve_after_) return false;
  incident.ending = std::move(ending);
  incident.resolved_at = survey.now;
  return true;
}

std::vector<const Incident*> IncidentBook::open() const {
  std::vector<const Incident*> open;
  open.reserve(incidents_.size());
  for (const auto& [_, incident] : incidents_) open.push_back(&incident);
  std::ranges::stable_sort(open, [](const Incident* left, const Incident* right) {
    return std::tie(right->finding.severity, left->finding.since) <
           std::tie(left->finding.severity, right->finding.since);
  });
  return open;
}

}  // namespace runnerwatch::alert
