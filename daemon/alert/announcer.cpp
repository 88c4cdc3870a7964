#include "alert/announcer.h"

#include <fmt/format.h>

#include "base/collections.h"
#include "detect/detector.h"

namespace runnerwatch::alert {
namespace {

using detect::Finding;

std::size_t extent(const Finding& finding) {
  const auto* queue = finding.as<detect::Starvation>();
  return queue ? queue->waiting : finding.runners.size();
}

std::optional<fleet::Version> latest_version(const Finding& finding) {
  const auto* old = finding.as<detect::OldVersion>();
  return old ? old->latest : std::nullopt;
}

// A longer wait is no news, and nor are jobs or ephemeral runners that come and go, until there are a quarter more.
bool is_news(const Finding& now, const LastMessage& told) {
  if (now.severity != told.severity || now.cause != told.cause || latest_version(now) != told.latest_version ||
      now.deadline() != told.deadline)
    return true;
  return now.churns() ? 4 * extent(now) >= 5 * told.largest && extent(now) > told.largest
                      : now.runner_names() != told.runners;
}

std::optional<Duration> reminder_period(const Finding& finding, const Timing& timing) {
  switch (detect::detector_of(finding.key.kind)->reminders) {
    case detect::Reminders::regular: return timing.repeat;
    case detect::Reminders::weekly: return std::max(timing.repeat, 7 * one_day);
    case detect::Reminders::none: break;
  }
  return std::nullopt;
}

}  // namespace

Announcer::Announcer(Options options, Memory memory) : options_(std::move(options)), told_(std::move(memory)) {}

std::vector<Delivery> Announcer::announce(const std::vector<const Incident*>& open,
                                          const std::vector<Incident>& resolved, const std::set<std::string>& unheard,
                                          Time now) {
  std::vector<Delivery> deliveries;
  // Ends come first: a new incident may carry on from one of them under the same labels.
  for (const Incident& incident : resolved) {
    // A receiver that never heard of an incident gets no recovery for it.
    if (told_.contains(incident.id)) deliveries.push_back(deliver(Event::resolved, incident, now));
    told_.erase(incident.id);
  }
  find_repeats(open, unheard);
  const bool storm = storm_is_due(open, now);
  for (const Incident* incident : open) {
    LastMessage* told = find_in(told_, incident->id);
    if (!told) {
      if (awaits_first_message(*incident) && (storm || has_gathered(*incident, now)))
        deliveries.push_back(deliver(Event::firing, *incident, now));
      continue;
    }
    told->owed = told->owed || incident->silenced;
    if (const auto event = news_for(*incident, *told, now)) {
      deliveries.push_back(deliver(*event, *incident, now));
    } else if (options_.refresh_every && now - told->refreshed_at >= *options_.refresh_every) {
      told->refreshed_at = now;
      deliveries.push_back({.event = Event::refresh, .incident = *incident});
    }
  }
  return deliveries;
}

Time Announcer::next_first_message(const std::vector<const Incident*>& open, Time now) const {
  Time next = never;
  for (const Incident* incident : open) {
    if (awaits_first_message(*incident) && !has_gathered(*incident, now))
      next = std::min(next, incident->opened_at + options_.timing.group_wait);
  }
  return next;
}

void Announcer::tell_again(const std::string& incident_id) {
  if (LastMessage* told = find_in(told_, incident_id)) told->owed = true;
}

void Announcer::find_repeats(const std::vector<const Incident*>& open, const std::set<std::string>& unheard) {
  repeats_.clear();
  for (const Incident* symptom : open) {
    if (!detect::detector_of(symptom->finding.key.kind)->repeats_its_cause) continue;
    const auto found = std::ranges::find(open, symptom->caused_by, &Incident::id);
    if (found == open.end()) continue;
    const Incident& cause = **found;
    const LastMessage* told = unheard.contains(cause.id) ? nullptr : find_in(told_, cause.id);
    const bool has_heard = told && told->severity >= cause.finding.severity;
    if (has_heard || (!cause.silenced && options_.route.takes(cause.finding))) repeats_.insert(symptom->id);
  }
}

bool Announcer::is_held_back(const Incident& incident) const {
  return incident.silenced || incident.clear_since != never || repeats_.contains(incident.id);
}

bool Announcer::awaits_first_message(const Incident& incident) const {
  return !is_held_back(incident) && !told_.contains(incident.id) && options_.route.takes(incident.finding);
}

bool Announcer::has_gathered(const Incident& incident, Time now) const {
  return now - incident.opened_at >= options_.timing.group_wait;
}

// The incidents of one storm open over several readings, and would otherwise trickle out a few at a time.
bool Announcer::storm_is_due(const std::vector<const Incident*>& open, Time now) const {
  if (!options_.storm_above) return false;
  std::size_t waiting = 0;
  bool one_is_due = false;
  for (const Incident* incident : open) {
    if (!awaits_first_message(*incident)) continue;
    ++waiting;
    one_is_due = one_is_due || has_gathered(*incident, now);
  }
  return one_is_due && waiting > *options_.storm_above;
}

std::optional<Event> Announcer::news_for(const Incident& incident, const LastMessage& told, Time now) const {
  const Finding& finding = incident.finding;
  // Below the route's severity, the fall itself is the last news.
  const bool of_interest = options_.route.takes(finding) || finding.severity < told.severity;
  if (is_held_back(incident) || !of_interest) return std::nullopt;
  if (finding.severity > told.severity) return Event::updated;
  if (told.owed) return is_news(finding, told) ? Event::updated : Event::reminder;
  const Duration quiet_for = now - told.at;
  if (quiet_for >= options_.timing.update_every && is_news(finding, told)) return Event::updated;
  const auto period = reminder_period(finding, options_.timing);
  return period && quiet_for >= *period ? std::optional(Event::reminder) : std::nullopt;
}

Delivery Announcer::deliver(Event event, const Incident& incident, Time now) {
  const Finding& finding = incident.finding;
  LastMessage& told = told_[incident.id];
  const bool rose = event == Event::updated && finding.severity > told.severity;
  told = {.at = now,
          .messages = told.messages + 1,
          .severity = finding.severity,
          .cause = finding.cause,
          .latest_version = latest_version(finding),
          .deadline = finding.deadline(),
          .runners = finding.runner_names(),
          .largest = std::max(told.largest, extent(finding)),
          .refreshed_at = now};
  return {fmt::format("{}-{}-{}", incident.id, options_.receiver, told.messages), event, incident, rose};
}

}  // namespace runnerwatch::alert
