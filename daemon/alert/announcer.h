#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "alert/incident.h"

namespace runnerwatch::alert {

struct Timing {
  Duration group_wait = 30s;
  Duration update_every = 5min;
  Duration resolve_after = 2min;
  Duration repeat = 4h;

  bool operator==(const Timing&) const = default;
};

// Which incidents a receiver wants.
struct Route {
  detect::Severity min_severity = detect::Severity::warning;
};

enum class Event { firing, updated, reminder, resolved };

std::string_view name_of(Event event);

struct Delivery {
  std::string id;
  Event event = Event::firing;
  Incident incident;  // As it was then.
};

// Decides what one receiver is told, and when.
class Announcer {
 public:
  Announcer(Timing timing, Route route, std::string receiver);

  std::vector<Delivery> announce(const std::vector<const Incident*>& open, const std::vector<Incident>& resolved,
                                 Time now);
  // When a first message that is being held back falls due.
  Time next_first_message(const std::vector<const Incident*>& open, Time now) const;

 private:
  struct Told {
    detect::Finding finding;
    Time at;
    std::size_t largest = 0;  // The most jobs or runners that a message has spoken of.
    int messages = 0;
  };

  std::optional<Event> due(const Incident& incident, Time now) const;
  bool wants(const Incident& incident) const;
  Delivery deliver(Event event, const Incident& incident, Time now);

  Timing timing_;
  Route route_;
  std::string receiver_;
  std::map<std::string, Told> told_;  // By incident id.
};

}  // namespace runnerwatch::alert
