#pragma once

#include "alert/incidents/incident.h"
#include "alert/incidents/route.h"

namespace runnerwatch::alert {

// How far some incidents go together, with nothing counted twice.
struct Reach {
  std::size_t pools = 0;
  std::size_t queues = 0;  // Counted only where no incident is about pools.
  std::size_t runners = 0;
  std::size_t waiting = 0;
  std::size_t interrupted = 0;
  std::size_t repos = 0;
  Duration longest_wait{};
  bool has_overdue_job = false;

  std::size_t jobs() const { return waiting + interrupted; }
  void widen_to(const Reach& other);
};

Reach reach_of(const Incidents& incidents);

// Every open incident, whoever may hear of it.
struct OpenIncidents {
  explicit OpenIncidents(const Incidents& open);

  std::map<std::string_view, const Incident*> by_id;
  bool is_read_late = false;  // The monitor is late or blind.
};

// A story's open incidents, as one receiver sees them at one moment.
struct Story {
  // The `members` are as the receiver is to see them, and there is at least one.
  Story(Incidents members, const OpenIncidents& all, const Route& route);

  // Those that it is about: the ones that may be told of, or failing that the others.
  Incidents shown;
  bool is_audible = false;  // Some are active, not silenced, and taken by the route.
  // The audible ones that no other explains to this receiver.
  Incidents causes;
  // What the message leads with, and those like it.
  Incidents leads;
  detect::Severity severity = detect::Severity::info;
  Reach reach;
  bool is_read_late = false;  // So it may reach further.

  const WordedFinding& lead() const { return leads.front()->finding; }
};

}  // namespace runnerwatch::alert
