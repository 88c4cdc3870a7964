#pragma once

#include "baseline/load.h"

// How long each queue's jobs waited before they got a runner.

namespace runnerwatch::baseline {

// The jobs that were queued in one hour.
struct HourOfWaits {
  int jobs = 0;
  int overdue = 0;  // They waited past `queue_wait`.
  Duration longest{};
  Time longest_from = long_ago;
};

using DayOfWaits = boost::container::flat_map<std::uint16_t, HourOfWaits>;
using Waits = ByDay<DayOfWaits>;

void add_wait(Waits& waits, const ScopedName& queue, Time queued, Duration wait, bool is_overdue);

// The pools that take a queue's jobs.
struct Servers {
  std::vector<ScopedName> pools;
  std::size_t usual_peak = 0;  // Of them all.
  bool are_autoscaled = false;
};

// An autoscaler that starts nothing for longer has stopped, however often it does so.
inline constexpr Duration longest_provisioning = 2h;

struct UsualWait {
  std::optional<Duration> longest;  // On a busy day. Empty until there are enough jobs to tell.
  Duration provisioning{};          // For which its autoscaler often starts nothing, though it is below its peak.
  std::size_t size_when_full =
      0;  // The jobs that its autoscaled pools run at once, in all but a few of its long waits.

  // Of the last seven days with jobs.
  int days = 0;
  int days_with_long_waits = 0;  // On which over one job in twenty was overdue.
};

UsualWait usual_wait(const Waits& waits, const Loads& loads, const ScopedName& queue, const Servers& servers, Time now);

}  // namespace runnerwatch::baseline
