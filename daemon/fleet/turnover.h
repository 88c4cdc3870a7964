#pragma once

#include <string>

#include "fleet/reports.h"

// What is remembered to tell an autoscaler's machines from static ones, since GitHub's lists don't say.
namespace runnerwatch::fleet {

// What one registration of a runner has shown.
struct Service {
  bool newcomer = false;  // It registered after its list was first read.
  bool seen_idle = false;
  int busy_spells = 0;
  Id first_job = 0;
  bool stayed = false;   // It was idle in two readings after its job.
  bool counted = false;  // As a single use.
  bool reused = false;   // It has taken a second job, so it is static.
};

// How the runners that share a set of labels have come and gone.
struct Turnover {
  // Fewer can be a static machine that was tried and taken away again.
  static constexpr int enough = 3;

  int arrivals = 0;
  int single_uses = 0;             // Those that did one job and went.
  bool has_fresh_arrival = false;  // Since the last of those.
  // What all their names had in common.
  std::string name_stem;
  std::size_t shortest_name = 0;
  std::size_t longest_name = 0;
  std::string pool;
  Time last_seen;

  bool shows_an_autoscaler() const { return arrivals >= enough && single_uses >= enough; }
};

// A runner that left before it was known to be ephemeral. Its job may be read only afterwards.
struct Departure {
  std::string labels;
  std::string pool;
  bool retired = false;     // It had been there for more than one job.
  bool awaits_job = false;  // A job on it would make it a single use.
  Time last_seen;
};

// How many of a pool's ephemeral runners have been online at once. Its autoscaler's limit is at least that.
struct Peak {
  std::size_t online = 0;
  Time reached_at = long_ago;
  bool holds = false;
  int returns = 0;  // To it, from fewer.
};

}  // namespace runnerwatch::fleet
