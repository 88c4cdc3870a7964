#pragma once

#include <string>
#include <vector>

#include "fleet/fleet.h"

// Which pool a runner, a job or a queue belongs to.
namespace runnerwatch::fleet {

using PoolEntry = std::pair<const ScopedName, Pool>;

void place_runner(Fleet& fleet, const RunnerList& list, Runner& runner, Time at);
// A job also teaches a scale set its name and its labels.
void place_job(Fleet& fleet, const RunnerList& list, Runner& runner, Job& job);
void place_job_of_unlisted_runner(Fleet& fleet, const Repo& repo, Job& job);

// An ephemeral runner that began then had this version.
void note_image(Pool& pool, const Version& version, Time seen_at);

// After a listing: which of the scope's pools are ephemeral, and which have been short of `min_online` for
// another `elapsed`.
void review_pools(Fleet& fleet, const std::string& scope, Duration elapsed, Time at);

// The known pools, empty ones too, that offer the repository all these labels or are configured for them.
std::vector<const PoolEntry*> pools_serving(const Fleet& fleet, const Repo& repo, const Labels& labels);

// The configured pool or scale set that serves the job's queue, else its `runs_on`.
ScopedName queue_pool(const Fleet& fleet, const Repo& repo, const Job& job);

}  // namespace runnerwatch::fleet
