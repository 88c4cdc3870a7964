#pragma once

#include <string>

#include "fleet/fleet.h"

// Which jobs are real waits and real work.
namespace runnerwatch::fleet {

// The name of the job's queue: its labels, or "(group)" if it names only a runner group.
std::string runs_on(const Job& job);

bool ran_on_standard_hosted_runner(const Job& job);
bool is_hosted(const Fleet& fleet, const Repo& repo, const Job& job);

// Listed as unfinished, though nothing will ever come of it.
bool is_ghost(const Run& run, const Job& job, Time now);

bool is_unfinished(const Run& run, const Job& job, Time now);
bool waits_for_runner(const Run& run, const Job& job, Time now);
bool runs_on_own_runner(const Run& run, const Job& job, Time now);

// Completed, and its jobs have been read to their ends.
bool is_settled(const Fleet& fleet, const Run& run);

}  // namespace runnerwatch::fleet
