#pragma once

#include "alert/incidents/incident.h"
#include "fleet/facts/overview.h"

// How the whole fleet stands, as the console and the terminal both say it.
namespace runnerwatch::text {

// Of runnerwatch itself. Each is empty where all is well.
struct OwnErrors {
  std::map<std::string, std::string> receivers;
  std::string store;
  std::string damaged_state;  // Where it was set aside.
  std::string reload;
  std::string action;
  std::string buttons;
  std::string heartbeat;
};

struct Headline {
  std::string_view tone;  // good, unknown, or a severity.
  std::string text;
};

// What keeps runnerwatch from seeing, telling or acting, a line for each.
std::vector<std::string> own_problems(const fleet::Overview& overview,
                                      const std::vector<const alert::Incident*>& incidents, const OwnErrors& errors);

Headline headline_of(const fleet::Overview& overview, const std::vector<const alert::Incident*>& incidents,
                     bool can_see, bool has_own_problems);

}  // namespace runnerwatch::text
