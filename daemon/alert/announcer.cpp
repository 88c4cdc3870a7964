#include "alert/announcer.h"

#include <array>

#include <fmt/format.h>

#include "base/collections.h"
#include "detect/detector.h"

namespace runnerwatch::alert {
namespace {

using detect::Finding;

std::size_t extent(const Finding& finding) {
  return finding.runs_on.empty() ? finding.runners.size() : finding.job_ids.size();
}

// A longer wait is no news, and nor are jobs or ephemeral runners that come and go, until there are a quarter more.
bool is_news(const Finding& now, const Finding& told, std::size_t largest_told) {
  const auto facts = [](const Finding& each) {
    return std::tie(each.severity, each.cause, each.latest_version, each.deadline);
  };
  if (facts(now) != facts(told)) return true;
  return now.runners_churn ? 4 * extent(now) >= 5 * largest_told && extent(now) > largest_told
                           : now.runners != told.runners;
}

std::optional<Duration> reminder_period(const Finding& finding, const Timing& timing) {
  switch (detect::detector_of(finding.key.kind).reminders) {
    case detect::Reminders::regular: return timing.repeat;
    case detect::Reminders::weekly: return std::max(timing.repeat, 7 * one_day);
    case detect::Reminders::none: break;
  }
  return std::nullopt;
}

}  // namespace

std::string_view name_of(Event event) {
  constexpr std::array names{"firing", "updated", "reminder", "resolved"};
  return names.at(static_cast<std::size_t>(event));
}

Announcer::Announcer(Timing timing, Route route, std::string receiver)
    : timing_(timing), route_(route), receiver_(std::move(receiver)) {}

std::vector<Delivery> Announcer::announce(const std::vector<const Incident*>& open,
                                          const std::vector<Incident>& resolved, Time now) {
  std::vector<Delivery> deliveries;
  for (const Incident* incident : open) {
    if (const auto event = due(*incident, now)) deliveries.push_back(deliver(*event, *incident, now));
  }
  for (const Incident& incident : resolved) {
    // A receiver that never heard of an incident gets no recovery for it.
    if (told_.contains(incident.id)) deliveries.push_back(deliver(Event::resolved, incident, now));
    told_.erase(incident.id);
  }
  return deliveries;
}

Time Announcer::next_first_message(const std::vector<const Incident*>& open, Time now) const {
  Time next = never;
  for (const Incident* incident : open) {
    const Time gathered = incident->opened_at + timing_.group_wait;
    if (gathered > now && wants(*incident)) next = std::min(next, gathered);
  }
  return next;
}

std::optional<Event> Announcer::due(const Incident& incident, Time now) const {
  if (incident.clear_since != never || incident.finding.told_by_its_cause) return std::nullopt;
  const Told* told = find_in(told_, incident.id);
  if (!told) {
    return wants(incident) && now - incident.opened_at >= timing_.group_wait ? std::optional(Event::firing)
                                                                             : std::nullopt;
  }
  const Finding& finding = incident.finding;
  if (finding.severity > told->finding.severity) return Event::updated;
  const Duration quiet_for = now - told->at;
  // Below the route's severity, the fall itself is the last news.
  const bool of_interest = wants(incident) || finding.severity < told->finding.severity;
  if (!of_interest) return std::nullopt;
  if (quiet_for >= timing_.update_every && is_news(finding, told->finding, told->largest)) return Event::updated;
  const auto period = reminder_period(finding, timing_);
  return period && quiet_for >= *period ? std::optional(Event::reminder) : std::nullopt;
}

bool Announcer::wants(const Incident& incident) const { return incident.finding.severity >= route_.min_severity; }

Delivery Announcer::deliver(Event event, const Incident& incident, Time now) {
  Told& told = told_[incident.id];
  told = {incident.finding, now, std::max(told.largest, extent(incident.finding)), told.messages + 1};
  return {fmt::format("{}-{}-{}", incident.id, receiver_, told.messages), event, incident};
}

}  // namespace runnerwatch::alert
