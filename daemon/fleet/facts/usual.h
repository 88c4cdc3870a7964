#pragma once

#include "baseline/baselines.h"
#include "fleet/facts/policy.h"
#include "sizing/advice.h"

// What the baselines say of the fleet as it is now. It is worked out every few minutes, and not stored.

namespace runnerwatch::fleet {

// Pools that share queues, in which long waits keep coming back.
struct Shortfall {
  std::vector<ScopedName> pools;
  sizing::Advice advice;
  Duration queue_wait = Duration::max();
  bool is_autoscaled = false;
  int days = 0;  // With jobs, of the last week.
  int days_with_long_waits = 0;

  bool waits_too_long() const { return advice.p95_now > queue_wait; }
};

struct UsualQueue : baseline::UsualWait {
  std::size_t peak = 0;  // The jobs that its pools run at once on a busy day.
};

struct Usual {
  std::map<ScopedName, UsualQueue> queues;
  std::map<ScopedName, Duration> longest_waits;  // By pool, of any of its queues.
  std::vector<Shortfall> shortfalls;

  bool is_being_learnt = false;  // The history is being filled in.
  Time worked_out_at = long_ago;
  Time sized_at = long_ago;
};

// A queue with too few jobs of its own is taken to wait as long as the others of its quickest pool.
UsualQueue usual_of(const Fleet& fleet, const Job& job);

// The wait from which a full queue is a warning.
Duration unusual_wait(const Thresholds& thresholds, std::optional<Duration> usual);
Duration unusual_wait(const Fleet& fleet, const Job& job);

// GitHub cancels a job after 24 hours.
inline constexpr Duration wait_near_expiry = 20h;

}  // namespace runnerwatch::fleet
