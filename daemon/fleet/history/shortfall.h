#pragma once

#include "fleet/facts/usual.h"

namespace runnerwatch::fleet {

// By the jobs of the last week.
std::vector<Shortfall> shortfalls_in(const Fleet& fleet, Time now);

}  // namespace runnerwatch::fleet
