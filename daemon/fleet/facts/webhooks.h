#pragma once

#include <algorithm>

#include "base/time.h"
#include "fleet/facts/ids.h"

// How far webhooks stand in for reading.
namespace runnerwatch::fleet {

// Of one repository, or of a whole scope.
struct Webhooks {
  Time since = never;  // They have come since then, and no reading has shown a gap.
  Time last = long_ago;

  void note(Time now) { *this = {std::min(since, now), now}; }
  bool have_stopped() const { return since == never && last != long_ago; }
};

// Deliveries come a little late.
inline constexpr int intervals_to_deliver = 2;

// All that has happened to it since it began or was read has been told, save the odd delivery that was lost.
bool is_told_by_webhooks(const Fleet& fleet, const Run& run);
// It has ended, and so has each job that webhooks told of, in a way that fits the run's conclusion.
bool is_told_in_full(const Run& run);

}  // namespace runnerwatch::fleet
