#pragma once

#include "alert/incidents/incident_book.h"

namespace runnerwatch::core {

// A line of an incident's timeline.
struct TimelineEntry {
  Time at;
  std::string incident;
  std::string story;  // If it is a message about all of that.
  std::string kind;
  std::string text;
  std::string receiver;

  auto operator<=>(const TimelineEntry&) const = default;
};

// Notes how each incident changes.
class Timeline {
 public:
  std::vector<TimelineEntry> note(const alert::IncidentBook& book, const alert::IncidentBook::Changes& changes,
                                  Time now);

 private:
  struct Noted {
    detect::Severity severity = detect::Severity::info;
    std::string cause;
    std::string caused_by;
    std::size_t extent = 0;
    bool is_clearing = false;
    bool silenced = false;
    Time changed_at = long_ago;
  };

  static Noted as_it_stands(const alert::Incident& incident);
  static std::vector<TimelineEntry> changes_since(const Noted& noted, const alert::Incident& incident, Time now);

  std::map<std::string, Noted> noted_;  // By the incident's id.
};

}  // namespace runnerwatch::core
