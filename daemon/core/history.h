#pragma once

#include <deque>

#include "core/timeline.h"
#include "report/daily_sums.h"

namespace runnerwatch::core {

// What has happened since the history was last stored. While it can't be, the oldest is given up.
struct History {
  static constexpr Duration period = 5min;

  // One pool in one period.
  struct Usage : report::RunnerTime {
    std::size_t most_queued = 0;
    Duration longest_wait{};
  };

  // One scope in one period.
  struct Coverage {
    Duration observed{};  // Its runners, also where a pool had none.
    int unread_runs = 0;
  };

  std::deque<fleet::JobRecord> jobs;
  std::deque<fleet::RunRecord> runs;
  std::deque<alert::Incident> incidents;                      // Those that ended, each at its worst.
  std::map<std::pair<Time, fleet::ScopedName>, Usage> usage;  // By the period's start.
  std::map<std::pair<Time, std::string>, Coverage> coverage;  // Likewise.
  std::deque<TimelineEntry> timeline;
  std::vector<report::Watched> watched;  // In order of their starts.

  // Takes the fleet to have been as it is now for `elapsed`, where it can be seen.
  void sample(const fleet::Overview& overview, Duration elapsed);
  void add(fleet::Records records);
  void add(alert::Incident ended);
  void add(std::vector<TimelineEntry> entries);

 private:
  void note_watched(const fleet::Overview& overview, Duration elapsed);
};

}  // namespace runnerwatch::core
