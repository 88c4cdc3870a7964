#pragma once

#include <string>
#include <vector>

#include "fleet/reports.h"

// Which pool a runner, a job or a queue belongs to.
namespace runnerwatch::fleet {

// How many of a pool's ephemeral runners have been online at once. Its autoscaler's limit is at least that.
struct Peak {
  std::size_t online = 0;
  Time reached_at = long_ago;
  bool holds = false;
  int returns = 0;  // To it, from fewer.
};

// For how long a pool has had fewer than `min_online`.
struct Shortage {
  Time short_since = never;
  Duration short_for{};
};

struct Pool {
  std::vector<Labels> offers;  // One for each sort of runner that it has had.
  bool ephemeral = false;
  bool inferred = false;  // Behaviour alone shows that an autoscaler serves it, perhaps beside static runners.
  bool has_scale_set = false;
  // Of its newest ephemeral runner. The next will start from the same image.
  std::optional<Version> image_version;
  Time image_seen_at = long_ago;
  Time last_seen;
  Peak peak;
  Shortage shortage;

  bool serves(const Labels& wanted) const;
  bool is_autoscaled() const { return ephemeral || inferred; }
};

using PoolEntry = std::pair<const ScopedName, Pool>;

void place_runner(Fleet& fleet, const RunnerList& list, Runner& runner, Time at);
// A job also teaches a scale set its name and its labels.
void place_job(Fleet& fleet, const RunnerList& list, Runner& runner, Job& job);
void place_job_of_unlisted_runner(Fleet& fleet, const Repo& repo, Job& job);
// For a job from before the monitor watched, which teaches nothing: its runner may have gone or changed since.
void place_past_job(const Fleet& fleet, const Repo& repo, Job& job);

// An ephemeral runner that began then had this version.
void note_image(Pool& pool, const Version& version, Time seen_at);

// After a listing: which of the scope's pools are ephemeral, and which have been short of `min_online` for
// another `elapsed`.
void review_pools(Fleet& fleet, const std::string& scope, Duration elapsed, Time at);

// The known pools, empty ones too, that offer the repository all these labels or are configured for them.
std::vector<const PoolEntry*> pools_serving(const Fleet& fleet, const Repo& repo, const Labels& labels);

// The configured pool or scale set that serves the job's queue, else its `runs_on`.
ScopedName queue_pool(const Fleet& fleet, const Repo& repo, const Job& job);

// The names under which the pool's waits and their incidents are filed: its own, then those of the queues that it
// serves.
std::vector<ScopedName> names_of_its_queues(const Fleet& fleet, const ScopedName& pool);

}  // namespace runnerwatch::fleet
