#include "alert/incidents/incident_book.h"

#include <utility>

#include <fmt/format.h>

namespace runnerwatch::alert {
namespace {

bool follows_a_break(const Record& incident, const fleet::Overview& overview) {
  return incident.seen_at < overview.now - overview.fleet.policy.detect.blind_after - 1min;
}

// Ephemeral runners' names can't show that.
bool is_of_other_runners(const Record& incident, const detect::Finding& finding) {
  const auto is_named = [&](const detect::RunnerRef& runner) { return incident.finding.names(runner.name); };
  return !finding.churns() && !finding.runners.empty() && !incident.finding.runners.empty() &&
         std::ranges::none_of(finding.runners, is_named);
}

// The fault may have ended while nothing was watched, and another of its kind have begun.
bool may_be_another_fault(const Record& incident, const detect::Finding& finding, const fleet::Overview& overview) {
  return (incident.ended_unseen || follows_a_break(incident, overview)) && is_of_other_runners(incident, finding);
}

// The runners that people were told of are well, and they should hear so. The rest open an incident of their own.
bool is_left_to_runners_never_told_of(const Record& incident, const detect::Finding& finding,
                                      const Silences& silences) {
  const auto was_always_silenced = [&](const detect::RunnerRef& runner) {
    return has_a_silence_of_its_own(runner.name, finding, silences, incident.opened_at);
  };
  return !incident.silenced && is_of_other_runners(incident, finding) &&
         std::ranges::all_of(finding.runners, was_always_silenced);
}

// All that came before was usual, or silenced.
bool trouble_begins_with(const Record& incident, const detect::Finding& finding) {
  return (incident.finding.is_usual_congestion() && !finding.is_usual_congestion()) ||
         (incident.silenced && finding.silenced_runners > 0 && is_of_other_runners(incident, finding));
}

void note_ending(Record& incident, const std::optional<detect::Ending>& ending, const fleet::Overview& overview) {
  const Time now = overview.now;
  const bool was_unwatched = follows_a_break(incident, overview);
  const Time last_seen = std::exchange(incident.seen_at, std::chrono::floor<std::chrono::minutes>(now));
  if (!ending) {
    incident.clear_since = never;
    incident.ended_unseen = false;
  } else if (!is_clearing(incident)) {
    incident.ended_unseen = was_unwatched && ending->resolution != detect::Resolution::unwatched;
    incident.clear_since = incident.ended_unseen ? std::max(last_seen, incident.opened_at) : now;
    incident.unseen_at = now;
  }
}

// Its last finding has only the runners that were the last to return or leave.
void add_earlier_runners(detect::Ending& ending, const Record& incident, const Silences& silences,
                         const fleet::Overview& overview) {
  if (ending.why != detect::Ending::Why::runners_came_or_went) return;
  const auto is_silenced_by_name = [&](const std::string& runner) {
    return has_a_silence_of_its_own(runner, incident.finding, silences, overview.now);
  };
  for (const detect::RunnerRef& earlier : incident.earlier_runners) {
    if (is_silenced_by_name(earlier.name)) continue;
    const fleet::RunnerList* list = find_in(overview.fleet.lists, earlier.list);
    const fleet::Runner* runner = list ? find_in(list->runners, earlier.name) : nullptr;
    if (runner && runner->online) ending.names.push_back(earlier.name);
    if (list && !runner) ending.left_earlier.push_back(earlier.name);
  }
  if (!std::ranges::all_of(ending.names, is_silenced_by_name)) std::erase_if(ending.names, is_silenced_by_name);
  sort_unique(ending.names);
}

// Whether it has now been clear for long enough. Time in which that is unknown starts the count again, but doesn't
// bring the fault back.
bool settle(Record& incident, const Silences& silences, const fleet::Overview& overview, Duration resolve_after) {
  auto ending = detect::ending_if_unwatched(overview.fleet, incident.finding);
  const bool unwatched = ending.has_value();
  const detect::Detector* detector = detect::detector_of(incident.finding.key.kind);
  if (!unwatched && !detect::can_see_its_end(*detector, overview, incident.finding)) {
    incident.unseen_at = overview.now;
    return false;
  }
  if (!unwatched) ending = detector->end(overview, incident.finding);
  note_ending(incident, ending, overview);
  if (!unwatched && detector->time_to_settle)
    resolve_after = std::max(resolve_after, detector->time_to_settle(overview.fleet.policy, incident.finding));
  if (!ending || (!unwatched && overview.now - std::max(incident.clear_since, incident.unseen_at) < resolve_after))
    return false;
  add_earlier_runners(*ending, incident, silences, overview);
  if (incident.ended_unseen) ending->unseen_from = incident.clear_since;
  incident.ending = WordedEnding{std::move(*ending)};
  incident.resolved_at = overview.now;
  incident.close(overview.fleet);
  return true;
}

}  // namespace

IncidentBook::IncidentBook(Memory memory, Wording wording, std::uint64_t seed)
    : memory_(std::move(memory)), wording_(wording), random_(seed) {
  for (auto& [_, incident] : memory_.incidents) {
    if (incident.story.empty()) incident.story = incident.id;
  }
}

IncidentBook::Changes IncidentBook::update(const fleet::Overview& overview, const Timing& timing) {
  auto& incidents = memory_.incidents;
  Changes changes{.resolved = std::exchange(abandoned_, {})};
  detect::OpenFindings open;
  for (const auto& [key, incident] : incidents) open[key] = &incident.finding;

  std::set<detect::Key> firing;
  for (const detect::Detector& detector : detect::detectors()) {
    for (detect::Finding& finding : detect::findings_of(detector, overview, open)) {
      const detect::Key key = finding.key;
      leave_out_silenced_runners(finding, memory_.silences, overview.now);
      Record* earlier = find_in(incidents, key);
      if (earlier && is_left_to_runners_never_told_of(*earlier, finding, memory_.silences) &&
          detector.end(overview, earlier->finding))
        continue;
      firing.insert(key);
      if (earlier && may_be_another_fault(*earlier, finding, overview) &&
          settle(*earlier, memory_.silences, overview, 0s))
        changes.resolved.push_back(std::move(incidents.extract(key).mapped()));
      if (const Incident* opened = record(wording_.of_finding(std::move(finding), overview), overview))
        changes.opened.push_back(opened);
      open[key] = &incidents.at(key).finding;
    }
  }
  for (auto entry = incidents.begin(); entry != incidents.end();) {
    if (firing.contains(entry->first) || !settle(entry->second, memory_.silences, overview, timing.resolve_after)) {
      ++entry;
      continue;
    }
    changes.resolved.push_back(std::move(entry->second));
    entry = incidents.erase(entry);
  }
  for (Record& ended : changes.resolved) ended.ending = wording_.of_ending(*ended.ending, ended.finding, overview);
  const auto still_open = list_of(incidents, [](auto& entry) -> Incident* { return &entry.second; });
  assign_stories(still_open, overview.fleet.policy, timing.group_wait, overview.now);
  std::erase_if(memory_.silences, [&](const auto& entry) { return entry.second.ends <= overview.now; });
  changes.outgrown = end_outgrown_silences();
  review_acknowledgements(overview.now);
  apply_silences(overview.now);
  return changes;
}

void IncidentBook::note_actions(const std::map<std::string, ActionsTaken>& by_story, Changes& changes) {
  const auto note = [&](Incident& incident) {
    incident.actions = by_story.contains(incident.story) ? by_story.at(incident.story) : ActionsTaken();
  };
  for (auto& [_, incident] : memory_.incidents) note(incident);
  std::ranges::for_each(changes.resolved, note);
}

void IncidentBook::abandon(const std::string& new_server, Time now) {
  for (auto& [_, incident] : std::exchange(memory_.incidents, {})) {
    incident.ending = WordedEnding{{detect::Resolution::unwatched, detect::Ending::Why::other_server, {new_server}}};
    incident.resolved_at = incident.clear_since = now;
    abandoned_.push_back(std::move(incident));
  }
}

std::vector<Silence> IncidentBook::end_outgrown_silences() {
  std::vector<Silence> outgrown;
  for (auto& [_, silence] : memory_.silences) {
    if ((!silence.incident.empty() || !silence.story.empty()) && is_outgrown(silence, open()))
      outgrown.push_back(silence);
  }
  for (const Silence& silence : outgrown) memory_.silences.erase(silence.id);
  return outgrown;
}

// Returns the incident if it is new.
const Incident* IncidentBook::record(WordedFinding finding, const fleet::Overview& overview) {
  const auto [entry, is_new] = memory_.incidents.try_emplace(finding.key);
  Record& incident = entry->second;
  if (is_new) {
    incident.story = incident.id = new_id();
    incident.opened_at = overview.now;
  } else if (trouble_begins_with(incident, finding)) {
    leave_story(incident, overview.now);
  } else {
    finding.since = incident.finding.since;
    finding.onset = incident.finding.onset;
  }
  // Its new cause is ours, and has no part in GitHub's story.
  if (incident.finding.comes_of_githubs_outage() && finding.cause != incident.finding.cause &&
      finding.cause != "unknown") {
    leave_story(incident, overview.now);
  }
  // What a queue drains after may have ended, and another incident have taken its key.
  if (is_new || !finding.is_a_draining_queue()) {
    const Incident* cause = finding.caused_by ? find_in(memory_.incidents, *finding.caused_by) : nullptr;
    incident.caused_by = cause ? cause->id : "";
  }
  if (const std::string& page = overview.fleet.policy.page_url; !page.empty())
    finding.links.push_back(link_to_page(page + "/#incident-" + incident.id));
  if (is_new) {
    incident.finding = std::move(finding);
  } else {
    incident.replace_finding(std::move(finding), overview.fleet);
  }
  note_ending(incident, std::nullopt, overview);
  return is_new ? &incident : nullptr;
}

void IncidentBook::leave_story(Incident& incident, Time now) {
  const bool keeps_its_id = std::ranges::any_of(memory_.incidents, [&](const auto& other) {
    return &other.second != &incident && other.second.story == incident.id;
  });
  incident.story = keeps_its_id ? new_id() : incident.id;
  incident.left_a_story_at = now;
}

const Silence& IncidentBook::add_silence(Silence silence, Time now) {
  const std::string id = silence.id = new_id();
  const Silence& added = memory_.silences[id] = std::move(silence);
  // Notes how bad its incident is before that can change.
  end_outgrown_silences();
  apply_silences(now);
  return added;
}

bool IncidentBook::expire_silence(const std::string& id, Time now) {
  const bool existed = memory_.silences.erase(id) > 0;
  apply_silences(now);
  return existed;
}

void IncidentBook::apply_silences(Time now) {
  for (auto& [_, incident] : memory_.incidents) {
    incident.silenced = is_silenced(incident, memory_.silences, now);
    std::string by;
    for (const auto& [id, silence] : memory_.silences) {
      if (incident.silenced && (silence.story == incident.story || silence.incident == incident.id)) by = silence.by;
    }
    if (std::exchange(incident.silenced_by, by) != by) incident.handled_at = now;
  }
}

const Incident* IncidentBook::acknowledge(const std::string& id, const std::string& by, Time now) {
  const Incident* named = find_by_id_or_story(open(), id);
  if (!named || named->acknowledged) return named;
  Acknowledgement given{by, now};
  for (const auto& [_, incident] : memory_.incidents) {
    if (incident.story == named->story) given.gravity.add(incident.finding);
  }
  for (auto& [_, incident] : memory_.incidents) {
    if (incident.story != named->story) continue;
    incident.acknowledged = given;
    incident.handled_at = now;
  }
  return named;
}

// One holds for all of its story, later incidents too, for a day or until the story gets worse.
void IncidentBook::review_acknowledgements(Time now) {
  std::map<std::string_view, std::pair<Gravity, std::optional<Acknowledgement>>> stories;
  for (const auto& [_, incident] : memory_.incidents) {
    auto& [gravity, given] = stories[incident.story];
    gravity.add(incident.finding);
    if (!given) given = incident.acknowledged;
  }
  for (auto& [_, incident] : memory_.incidents) {
    const auto& [gravity, given] = stories[incident.story];
    const bool holds = given && now < given->until() && !gravity.exceeds(given->gravity);
    incident.acknowledged = holds ? given : std::nullopt;
  }
}

std::string IncidentBook::new_id() { return fmt::format("{:012x}", random_() >> 16); }

std::vector<const Incident*> IncidentBook::open() const {
  auto open = list_of(memory_.incidents, [](const auto& entry) -> const Incident* { return &entry.second; });
  std::ranges::stable_sort(open, {}, [](const Incident* incident) {
    const detect::Finding& finding = incident->finding;
    return std::tuple(finding.key.kind != "monitor_blind", -static_cast<int>(finding.severity), finding.since);
  });
  return open;
}

}  // namespace runnerwatch::alert
