#include "core/timeline.h"

#include <fmt/format.h>

#include "text/timeline.h"

namespace runnerwatch::core {
namespace {

// So that one that flaps for a month doesn't fill the disk.
constexpr Duration between_lines = 1min;

TimelineEntry entry_for(const char* kind, const alert::Incident& incident, Time now) {
  return {now, incident.id, "", kind, text::timeline_line(kind, incident)};
}

}  // namespace

Timeline::Noted Timeline::as_it_stands(const alert::Incident& incident) {
  const alert::WordedFinding& finding = incident.finding;
  return {finding.severity, finding.cause,         incident.caused_by,
          finding.extent(), is_clearing(incident), incident.silenced};
}

std::vector<TimelineEntry> Timeline::changes_since(const Noted& noted, const alert::Incident& incident, Time now) {
  const alert::WordedFinding& finding = incident.finding;
  std::vector<TimelineEntry> found;
  const auto add = [&](const char* kind) { found.push_back(entry_for(kind, incident, now)); };
  if (noted.is_clearing != is_clearing(incident)) add(noted.is_clearing ? "returned" : "clearing");
  if (noted.severity != finding.severity) {
    add("severity");
  } else if (noted.cause != finding.cause || (noted.caused_by != incident.caused_by && !incident.caused_by.empty())) {
    add("cause");
  } else if (finding.extent() != noted.extent &&
             (finding.extent() >= 2 * noted.extent || 2 * finding.extent() <= noted.extent)) {
    add(finding.extent() > noted.extent ? "grew" : "shrank");
  }
  if (noted.silenced != incident.silenced) add(incident.silenced ? "silenced" : "unsilenced");
  return found;
}

std::vector<TimelineEntry> Timeline::note(const alert::IncidentBook& book, const alert::IncidentBook::Changes& changes,
                                          Time now) {
  std::vector<TimelineEntry> found;
  for (const alert::Incident* incident : changes.opened) {
    found.push_back(entry_for("opened", *incident, now));
    (noted_[incident->id] = as_it_stands(*incident)).silenced = false;
  }
  for (const auto& [_, incident] : book.memory().incidents) {
    // After a restart, it is taken to be as it was.
    Noted& noted = noted_.try_emplace(incident.id, as_it_stands(incident)).first->second;
    if (now < noted.changed_at + between_lines && noted.silenced == incident.silenced) continue;
    const auto changed = changes_since(noted, incident, now);
    if (changed.empty()) continue;
    found.insert(found.end(), changed.begin(), changed.end());
    (noted = as_it_stands(incident)).changed_at = now;
  }
  for (const alert::Incident& incident : changes.resolved) {
    found.push_back(entry_for("ended", incident, now));
    noted_.erase(incident.id);
  }
  return found;
}

}  // namespace runnerwatch::core
