#pragma once

#include <set>

#include "fleet/facts/fleet.h"

namespace runnerwatch::detect {

// What sort of machines a finding is about, so that its advice fits them.
struct Machines {
  void add(const fleet::Runner& runner);
  void add(const fleet::Fleet& fleet, const fleet::Job& job);

  std::set<fleet::System> systems;
  bool are_autoscaled = true;  // All of them, so there is no service of theirs to mend.
};

}  // namespace runnerwatch::detect
