#pragma once

#include <string>
#include <vector>

#include "fleet/fleet.h"

// Which pool a runner, a job or a queue belongs to.
namespace runnerwatch::fleet {

using PoolEntry = std::pair<const ScopedName, Pool>;

// Whether the name has the form SET-runner-xxxxx.
bool names_a_scale_set(const std::string& runner_name);

void place_runner(Fleet& fleet, const std::string& scope, Runner& runner, Time at);
// A job also teaches a scale set its name and its labels, which GitHub doesn't list.
void place_job(Fleet& fleet, const std::string& scope, Runner& runner, Job& job);
void place_job_of_unlisted_runner(Fleet& fleet, const Repo& repo, Job& job);

// A pool is ephemeral while all its runners are, and stays as it was when they are gone.
void review_pools(Fleet& fleet, const std::string& scope);

// The known pools, empty ones too, that offer the repository all these labels.
std::vector<const PoolEntry*> pools_serving(const Fleet& fleet, const Repo& repo, const Labels& labels);

// The scale set that serves the job's queue, else its `runs_on`.
std::string queue_pool(const Fleet& fleet, const Repo& repo, const Job& job);

// By its own labels, or by those learnt of its scale set.
bool offers(const Runner& runner, const Pool* pool, const Labels& wanted);

}  // namespace runnerwatch::fleet
