#pragma once

#include "fleet/facts/ids.h"
#include "sizing/advice.h"

namespace runnerwatch::fleet {

// Pools that share queues, in which long waits keep coming back.
struct Shortfall {
  std::vector<ScopedName> pools;
  sizing::Advice advice;
  Duration queue_wait = Duration::max();
  bool is_autoscaled = false;
  int days = 0;  // With jobs, of the last week.
  int days_with_long_waits = 0;
};

// By the jobs of the last week.
std::vector<Shortfall> shortfalls_in(const Fleet& fleet, Time now);

}  // namespace runnerwatch::fleet
