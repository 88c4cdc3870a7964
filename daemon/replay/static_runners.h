#pragma once

#include "replay/recording.h"

// A recording has no runner lists. This works out from its jobs what they would have shown.

namespace runnerwatch::replay {

struct StaticRunner : RecordedRunner {
  TimeSpan registered{long_ago};
  std::vector<TimeSpan> at_unrecorded_work;
  std::size_t assumed_outages = 0;  // Of its times offline, which are in order.
};

// A runner that takes no job for this long, while jobs wait that it could take, is taken to be offline.
inline constexpr Duration silence_of_an_outage = 30min;

// Those that the header names, and those that took several jobs. The jobs must be in order of their starts.
std::vector<StaticRunner> static_runners_in(const Recording& recording, Time end);

}  // namespace runnerwatch::replay
