#pragma once

#include "detect/finding.h"
#include "fleet/facts/fleet.h"

namespace runnerwatch::detect {

// There is one for the daemon. Its scope is GitHub's host.
Key key_of_github(const fleet::Fleet& fleet);

// Whether a queue can have this cause with nothing wrong in the fleet. An autoscaler is told of jobs by GitHub too.
inline bool may_be_githubs_doing(std::string_view cause) {
  return cause == "not_dispatching" || cause == "not_scaling";
}

}  // namespace runnerwatch::detect
