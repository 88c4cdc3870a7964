#include "alert/announce/announcer.h"

#include <fmt/format.h>

#include "detect/detector.h"
#include "text/finding.h"

namespace runnerwatch::alert {

bool Announcer::revise(Delivery& delivery, const Incidents& open) {
  std::optional<Delivery> present = present_state(delivery.incident.id, open);
  forget_views();
  if (!present) return true;
  const bool is_follow_up = delivery.event == Event::updated || delivery.event == Event::reminder;
  const bool has_eased = delivery.story && present->incident.finding.severity < delivery.incident.finding.severity;
  if (is_follow_up && is_clearing(present->incident) && !options_.refresh_every) {
    tell_again(delivery.incident.id);
    return false;
  }
  if (delivery.event == Event::updated && has_eased) return false;
  if (delivery.story && present->story) present->story->news = std::move(delivery.story->news);
  delivery.incident = std::move(present->incident);
  delivery.story = std::move(present->story);
  return true;
}

void Announcer::tell_again(const std::string& id) {
  if (LastMessage* told = find_in(told_, id)) told->owed = true;
}

const Incident& Announcer::view_of(const Incident& incident) {
  return options_.route.repos.empty() ? incident : views_.emplace_back(text::for_team(incident, options_.route.repos));
}

bool Announcer::is_time_to_remind(const Incident& incident, const LastMessage& told, Time now) const {
  // It may have ended during a stop, so a start first takes a look.
  constexpr Duration time_for_a_first_look = 10min;
  const bool is_old_news =
      incident.finding.confirmed_at < options_.started && now < options_.started + time_for_a_first_look;
  if (incident.acknowledged || is_old_news) return false;
  switch (detect::detector_of(incident.finding.key.kind)->reminders) {
    case detect::Reminders::regular:
      return now - told.at >=
             back_off(options_.timing.repeat, told.reminders + 1, std::max(options_.timing.repeat, one_day));
    case detect::Reminders::weekly: return now - told.at >= std::max(options_.timing.repeat, 7 * one_day);
    case detect::Reminders::none: break;
  }
  return false;
}

Delivery Announcer::note_as_told(Delivery delivery, Time now) {
  LastMessage& told = told_[delivery.incident.id];
  told.at = told.refreshed_at = now;
  ++told.messages;
  told.reminders = delivery.event == Event::reminder ? told.reminders + 1 : 0;
  told.owed = false;
  delivery.incident.finding.clues = detect::Clues();
  delivery.id = fmt::format("{}-{}-{}", delivery.incident.id, options_.receiver, told.messages);
  delivery.made_at = now;
  return delivery;
}

}  // namespace runnerwatch::alert
