#pragma once

#include <deque>
#include <map>

#include "alert/incidents/incident.h"
#include "core/timeline.h"
#include "fleet/facts/survey.h"
#include "report/tallies.h"

namespace runnerwatch::core {

// What has happened since the history was last stored. While it can't be, the oldest is given up.
struct History {
  static constexpr Duration period = 5min;

  // One pool in one period. Each state's time is summed over the runners.
  struct Usage {
    Duration observed{};
    Duration idle{};
    Duration busy{};
    Duration offline{};
    std::size_t most_queued = 0;
    Duration longest_wait{};
  };

  std::deque<fleet::JobRecord> jobs;
  std::deque<fleet::RunRecord> runs;
  std::deque<alert::Incident> incidents;                      // Those that ended, each at its worst.
  std::map<std::pair<Time, fleet::ScopedName>, Usage> usage;  // By the period's start.
  std::deque<Happening> timeline;
  std::vector<report::Watched> watched;  // In order of their starts.

  // Takes the fleet to have been as it is now for `elapsed`, where it can be seen.
  void sample(const fleet::Survey& survey, Duration elapsed);
  void take_records(fleet::Fleet& fleet);
  void add(alert::Incident ended);
  void add(std::vector<Happening> happenings);
  bool has_records() const { return !jobs.empty() || !runs.empty() || !incidents.empty(); }

 private:
  void note_watched(const fleet::Survey& survey, Duration elapsed);
};

}  // namespace runnerwatch::core
