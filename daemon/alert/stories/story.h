#pragma once

#include <map>
#include <string_view>

#include "alert/incidents/route.h"
#include "alert/stories/reach.h"

namespace runnerwatch::alert {

// Every open incident, whoever may hear of it.
struct Scene {
  explicit Scene(const Incidents& open);

  std::map<std::string_view, const Incident*> by_id;
  bool has_a_lapse = false;  // The monitor is late or blind.
};

// The parts that a story's open incidents play for one receiver, at one moment.
struct Cast {
  // The `members` are as the receiver is to see them, and there is at least one.
  Cast(Incidents members, const Scene& scene, const Route& route);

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
};

}  // namespace runnerwatch::alert
