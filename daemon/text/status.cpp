#include "text/status.h"

#include <fmt/format.h>

namespace runnerwatch::text {
namespace {

using fleet::SourceView;

// With many repositories it takes minutes, and nothing has failed.
bool is_on_its_first_reading(const SourceView& source) {
  return source.essential() && !source.read_once && !source.health.failure;
}

bool hides_runners_or_jobs(const SourceView& source) {
  return source.essential() && std::ranges::any_of(source.unread, &fleet::Unread::hides_something);
}

bool is_told_as_a_blackout(const SourceView& source, const std::vector<const alert::Incident*>& incidents) {
  const detect::Key blackout{"monitor_blind", source.scope};
  const auto tells_it = [&](const alert::Incident* incident) {
    return incident->finding.key == blackout && !is_clearing(*incident);
  };
  return source.kind != fleet::Source::prometheus && std::ranges::any_of(incidents, tells_it);
}

Headline blind_headline(const std::vector<SourceView>& sources, std::size_t critical) {
  const auto has_failed = [](const SourceView& source) { return source.health.failure.has_value(); };
  const bool is_starting =
      std::ranges::any_of(sources, is_on_its_first_reading) && std::ranges::none_of(sources, has_failed);
  const char* text = is_starting ? "Still on its first reading of the fleet" : "Can't see the whole fleet";
  if (critical == 0) return {"unknown", text};
  return {"critical", fmt::format("{}; {}", text, count_of(critical, "critical incident"))};
}

}  // namespace

std::vector<std::string> own_problems(const fleet::Overview& overview,
                                      const std::vector<const alert::Incident*>& incidents, const OwnErrors& errors) {
  std::vector<std::string> lines;
  const auto add = [&](const std::string& subject, const std::string& error) {
    if (!error.empty()) lines.push_back(printable(subject + ": " + error));
  };
  for (const auto& [name, error] : errors.receivers) add("Can't reach " + name, error);
  std::vector<std::string> unfinished;
  std::map<fleet::Source, std::vector<const SourceView*>> failing;
  for (const SourceView& source : overview.visibility.sources()) {
    if (is_on_its_first_reading(source))
      unfinished.push_back(fmt::format("the {} of {}", name_of(source.kind), source.scope));
    if (source.hides_something && !is_told_as_a_blackout(source, incidents)) failing[source.kind].push_back(&source);
    const auto first = std::ranges::find_if(source.unread, &fleet::Unread::hides_something);
    if (!source.health.up() || first == source.unread.end()) continue;
    const auto more = std::ranges::count_if(source.unread, &fleet::Unread::hides_something) - 1;
    add(fmt::format("The {} of {}{} are unseen", name_of(source.kind), first->name,
                    more > 0 ? fmt::format(" and {} more", more) : ""),
        first->failure.message);
  }
  for (const auto& [kind, sources] : failing) {
    const fleet::Failure& failure = *sources.front()->health.failure;
    if (kind == fleet::Source::prometheus) {
      add("Can't ask Prometheus why runners stop", failure.message);
      continue;
    }
    add(fmt::format("Can't read the {} of {}", name_of(kind), name_some(list_of(sources, &SourceView::scope), 3)),
        fmt::format("{}. {}", failure.message, failure.remedy));
  }
  if (!unfinished.empty()) lines.push_back(fmt::format("The first reading of {} is not over.", name_some(unfinished)));
  add("An action failed", errors.action);
  add("Slack's buttons don't work", errors.buttons);
  add("Can't store the state", errors.store);
  add("A damaged state was set aside", errors.damaged_state);
  add("The last reload was refused", errors.reload);
  add("Can't read status_url", overview.fleet.status_page.error);
  add("Can't ping heartbeat_url", errors.heartbeat);
  return lines;
}

Headline headline_of(const fleet::Overview& overview, const std::vector<const alert::Incident*>& incidents,
                     bool can_see, bool has_own_problems) {
  std::size_t critical = 0;
  std::size_t warnings = 0;
  std::size_t recovering = 0;
  for (const alert::Incident* incident : incidents) {
    if (incident->finding.severity == detect::Severity::info) continue;
    std::size_t& active = incident->finding.severity == detect::Severity::critical ? critical : warnings;
    ++(is_clearing(*incident) ? recovering : active);
  }
  const auto& sources = overview.visibility.sources();
  if (!can_see) return blind_headline(sources, critical);
  if (critical > 0)
    return {"critical",
            count_of(critical, "critical incident") + (warnings > 0 ? " and " + count_of(warnings, "warning") : "")};
  if (warnings > 0) return {"warning", count_of(warnings, "warning")};
  const std::size_t missing = sum_of(overview.pools, [&](const auto& entry) -> std::size_t {
    return entry.second.pool ? missing_runners(overview, entry.first, entry.second) : 0;
  });
  if (missing > 0) return {"warning", count_of(missing, "runner") + " offline; no incident yet"};
  if (recovering > 0) return {"info", "Recovering from " + count_of(recovering, "incident")};
  if (std::ranges::any_of(sources, hides_runners_or_jobs))
    return {"warning", "No incident, but a part of the fleet can't be read"};
  if (has_own_problems) return {"warning", "No incident, but runnerwatch needs attention"};
  if (lacks_runners(overview)) return {"unknown", "No runner is online; no incident"};
  return {"good", "Nothing is wrong"};
}

}  // namespace runnerwatch::text
