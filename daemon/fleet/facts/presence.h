#pragma once

#include <vector>

#include "fleet/facts/reports.h"

// For how long, and how often, a runner is offline.
namespace runnerwatch::fleet {

struct Presence {
  bool ever_online = false;
  Time offline_since = never;
  Duration offline_for{};       // As far as readings vouch for it: time spent blind or in off hours doesn't count.
  bool off_duty = false;        // Offline in its pool's off hours.
  Time last_online = long_ago;  // The reading before it went offline.
  Time returned_at = long_ago;  // The reading that last showed it back.
  Time back_from_loss_at = long_ago;
  Duration away_before_work{};  // A new job can show that it is back before the list does.
};

struct Flapping {
  Time dropped_at = never;  // When it went offline from idle, until it returns.
  std::vector<Time> drops;  // Those that it returned from.
};

// After a reading, which vouches for this much of the time since the one `before`.
void note_status(const Policy& policy, const ScopedName& pool, Runner& runner, const RunnerReport& before,
                 Duration vouched, Time at);
// Its jobs outrank a runner's flags: one that works is alive, whatever the list says.
void note_work(Runner& runner, Time worked_at);

}  // namespace runnerwatch::fleet
