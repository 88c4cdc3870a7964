#pragma once

#include <map>

#include "baseline/baselines.h"
#include "fleet/facts/policy.h"
#include "fleet/history/shortfall.h"

// What the baselines say of the fleet as it is now. It is worked out every few minutes, and not stored.

namespace runnerwatch::fleet {

struct JobRecord;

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

// Once for each job. `kind` is 0 if it isn't known.
void learn_from(Fleet& fleet, const std::string& scope, const JobRecord& job, baseline::Kind kind);

// Such waits are not learnt.
void note_fault_in_queue(Fleet& fleet, const ScopedName& queue, Time from, Time to);

void work_out_usual(Fleet& fleet, Time now);

// A queue with too few jobs of its own is taken to wait as long as the others of its quickest pool.
UsualQueue usual_of(const Fleet& fleet, const std::string& scope, const Labels& labels);
UsualQueue usual_of(const Fleet& fleet, const Job& job);

// The wait from which a full queue is a warning.
Duration unusual_wait(const Thresholds& thresholds, std::optional<Duration> usual);
Duration unusual_wait(const Fleet& fleet, const Job& job);

// GitHub cancels a job after 24 hours.
inline constexpr Duration wait_near_expiry = 20h;

}  // namespace runnerwatch::fleet
