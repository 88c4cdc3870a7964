#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "base/scoped_name.h"
#include "base/time.h"

// Each pool's jobs of the last week, to try other sizes on.

namespace runnerwatch::baseline {

struct Request {
  std::uint32_t queue = 0;   // See `number_of_queue`.
  std::uint32_t offset = 0;  // From the start of the hour in which it was queued.
  std::uint32_t wait = 0;    // In seconds, as are the others.
  std::uint32_t length = 0;  // 0 if it was cancelled before it got a runner.
  bool waited_in_a_fault = false;
};

using Demand = std::map<std::pair<ScopedName, Time>, std::vector<Request>>;  // By pool and hour.

std::uint32_t number_of_queue(const ScopedName& queue);

void add_request(Demand& demand, const ScopedName& pool, const ScopedName& queue, Time queued, Duration wait,
                 Duration length, bool waited_in_a_fault);

// Where there are too many jobs, the busiest pools lose their oldest hours. An empty hour marks the last that was lost.
void trim_demand(Demand& demand, Time now);

}  // namespace runnerwatch::baseline
