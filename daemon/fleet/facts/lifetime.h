#pragma once

#include "fleet/facts/reports.h"

// Whether a runner is static or ephemeral: as it is given, else from how it and its like behave.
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

// A static runner that was at work lately, and has left its list.
struct Leaver {
  static constexpr Duration remembered_for = one_day;

  Id id = 0;
  std::string pool;
  Labels offered;
  Duration offline_for{};  // Before it left.
  Time last_seen;
};

// Its labels without those that are the machine's own.
Labels shared_labels(const Runner& runner);

// Empty unless the list, its pool or its scale set says.
std::optional<bool> given_as_ephemeral(const Runner& runner, const PoolRule* rule);
bool behaves_as_ephemeral(const RunnerList& list, const Runner& runner);
// Not merely taken for static until more is known.
bool is_surely_static(const Runner& runner, const PoolRule* rule);

// After a reading that shows it as it is now.
void note_reading(RunnerList& list, Runner& runner, bool was_busy);
void note_job(Runner& runner, const Job& job);
void note_arrival(RunnerList& list, Runner& runner, Time at);
void note_departure(RunnerList& list, const Runner& runner, Time at);
// Another registration has its name: a static runner's own, or an autoscaler's next machine.
void note_replacement(RunnerList& list, const Runner& runner, Time at);
// For a job whose runner is in no list now. Returns the pool that it left, if that is remembered.
std::optional<ScopedName> note_job_of_departed_runner(Fleet& fleet, const Repo& repo, const Job& job);
bool has_retired(const Fleet& fleet, const Job& job);

}  // namespace runnerwatch::fleet
