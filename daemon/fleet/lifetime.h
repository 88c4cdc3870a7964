#pragma once

#include <string>

#include "fleet/fleet.h"

// Whether a runner is static or ephemeral: as it is given, else from how it and its like behave.
namespace runnerwatch::fleet {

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
