#include "alert/stories/story.h"

#include "base/collections.h"
#include "detect/detector.h"

namespace runnerwatch::alert {
namespace {

// Kinds are listed after those that may cause them.
auto prominence(const Incident* incident) {
  const detect::Finding& finding = incident->finding;
  return std::tuple(detect::rank_of(finding.key.kind), -static_cast<int>(finding.severity), finding.since,
                    std::string_view(finding.key.scope), std::string_view(finding.key.subject));
}

}  // namespace

OpenIncidents::OpenIncidents(const Incidents& open) {
  for (const Incident* incident : open) {
    by_id[incident->id] = incident;
    is_read_late = is_read_late || (incident->finding.key.kind.starts_with("monitor_") && !is_clearing(*incident));
  }
}

Story::Story(Incidents members, const OpenIncidents& all, const Route& route) {
  const auto may_be_told = [&](const Incident& incident) {
    return !incident.silenced && route.takes(incident.finding);
  };
  // A cause that has ended was told with its symptoms.
  const auto is_explained = [&](const Incident& incident) {
    const Incident* const* cause = find_in(all.by_id, incident.caused_by);
    return !incident.caused_by.empty() && (!cause || may_be_told(**cause));
  };
  std::ranges::sort(members, {}, prominence);
  const Incidents active = those(members, std::not_fn(is_clearing));
  shown = those(active, may_be_told);
  is_audible = !shown.empty();
  causes = those(shown, std::not_fn(is_explained));
  if (!is_audible) shown = active.empty() ? members : active;

  const Incidents& foremost = causes.empty() ? shown : causes;
  const detect::Finding& first = foremost.front()->finding;
  leads = those(foremost, [&](const Incident& incident) {
    return incident.finding.key.kind == first.key.kind && incident.finding.sort() == first.sort();
  });
  for (const Incident* incident : shown) {
    const bool adds_nothing = is_explained(*incident) && incident->finding.comes_of_githubs_outage();
    severity = std::max(severity, adds_nothing ? detect::Severity::warning : incident->finding.severity);
  }
  reach = reach_of(shown);
  is_read_late = all.is_read_late;
}

}  // namespace runnerwatch::alert
