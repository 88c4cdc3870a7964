#include "alert/announce/announcer.h"

namespace runnerwatch::alert {
namespace {

// A longer wait is no change, and nor are jobs or ephemeral runners that come and go, until there are a quarter more.
bool has_changed(const detect::Finding& now, const LastMessage& told) {
  if (now.severity != told.severity || now.cause != told.cause || now.latest_version() != told.latest_version ||
      now.deadline() != told.deadline)
    return true;
  return now.churns() ? 4 * now.extent() >= 5 * told.largest && now.extent() > told.largest
                      : now.runner_names() != told.runners;
}

class IncidentAnnouncer final : public Announcer {
 public:
  IncidentAnnouncer(Options options, Memory memory) : Announcer(std::move(options), std::move(memory)) {
    // The receiver was of another kind. Each incident is told anew.
    std::erase_if(told_, [](const auto& entry) { return entry.second.thread.has_value(); });
  }

  Announcement announce(const Incidents& open, const Incidents& resolved, Time now) override {
    Announcement made;
    // Ends come first: a new incident may carry on from one of them under the same labels.
    for (const Incident* incident : resolved) {
      // A receiver that never heard of an incident gets no recovery for it.
      if (told_.contains(incident->id)) tell(Event::resolved, view_of(*incident), now, made);
      told_.erase(incident->id);
    }
    for (const Incident* incident : open) {
      if (LastMessage* told = find_in(told_, incident->id)) {
        follow_up(view_of(*incident), *told, now, made);
      } else if (!is_held_back(*incident) && options_.route.takes(incident->finding)) {
        const Time due = incident->opened_at + options_.timing.group_wait;
        if (due > now) made.next = std::min(made.next, due);
        if (due <= now) tell(Event::firing, view_of(*incident), now, made);
      }
    }
    forget_views();
    return made;
  }

 private:
  static bool is_held_back(const Incident& incident) { return incident.silenced || is_clearing(incident); }

  void tell(Event event, const Incident& incident, Time now, Announcement& made) {
    const detect::Finding& finding = incident.finding;
    LastMessage& told = told_[incident.id];
    const bool has_risen = std::exchange(told.severity, finding.severity) < finding.severity;
    told.cause = finding.cause;
    told.latest_version = finding.latest_version();
    told.deadline = finding.deadline();
    told.runners = finding.runner_names();
    for (const detect::RunnerCause& shown : finding.host_causes) told.host_causes.insert(shown.cause);
    told.largest = std::max(told.largest, finding.extent());
    made.deliveries.push_back(note_as_told({"", event, incident, event == Event::updated && has_risen}, now));
  }

  void follow_up(const Incident& incident, LastMessage& told, Time now, Announcement& made) {
    if (incident.silenced) made.silenced.push_back(incident.id);
    if (incident.silenced) told.owed = !incident.acknowledged;
    if (const auto event = event_for(incident, told, now)) {
      tell(*event, incident, now, made);
    } else if (options_.refresh_every && now - told.refreshed_at >= *options_.refresh_every) {
      told.refreshed_at = now;
      made.deliveries.push_back({.event = Event::refresh, .incident = incident, .made_at = now});
    }
  }

  std::optional<Event> event_for(const Incident& incident, const LastMessage& told, Time now) {
    const detect::Finding& finding = incident.finding;
    // Below the route's severity, the fall itself is the last news.
    const bool of_interest = options_.route.takes(finding) || finding.severity < told.severity;
    if (is_held_back(incident) || !of_interest) return std::nullopt;
    const auto is_untold = [&](const detect::RunnerCause& shown) { return !told.host_causes.contains(shown.cause); };
    if (finding.severity > told.severity || std::ranges::any_of(finding.host_causes, is_untold)) return Event::updated;
    if (told.owed) return has_changed(finding, told) ? Event::updated : Event::reminder;
    if (now - told.at >= options_.timing.update_every && has_changed(finding, told)) return Event::updated;
    return is_time_to_remind(incident, told, now) ? std::optional(Event::reminder) : std::nullopt;
  }

  std::optional<Delivery> present_state(const std::string& id, const Incidents& open) override {
    const auto found = std::ranges::find(open, id, &Incident::id);
    if (found == open.end()) return std::nullopt;
    return Delivery{.incident = view_of(**found)};
  }
};

}  // namespace

std::unique_ptr<Announcer> incident_announcer(Announcer::Options options, Announcer::Memory memory) {
  return std::make_unique<IncidentAnnouncer>(std::move(options), std::move(memory));
}

}  // namespace runnerwatch::alert
