#pragma once

#include <map>
#include <memory>

#include "fleet/facts/reports.h"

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
  std::string title;           // See `give_titles`.
  std::vector<Labels> offers;  // One for each sort of runner that it has had.
  Labels names_as_labels;      // Of its static runners that have their own name as a label. No offer has those.
  bool ephemeral = false;
  bool inferred = false;  // Behaviour alone shows that an autoscaler serves it, perhaps beside static runners.
  bool has_scale_set = false;
  // Of its newest ephemeral runner. The next will start from the same image.
  std::optional<Version> image_version;
  Time image_seen_at = long_ago;
  Time last_seen;
  std::vector<std::string> former_names;  // Under which the history has its earlier jobs.
  Peak peak;
  Shortage shortage;

  bool serves(const Labels& wanted) const;
  bool is_autoscaled() const { return ephemeral || inferred; }
};

using PoolEntry = std::pair<const ScopedName, Pool>;

// So that no queue is compared with every pool. It can also name pools that have gone, or have lost the label.
// A pool's labels share one copy of its name, which can be as long as all of them together.
using SharedPoolName = std::shared_ptr<const ScopedName>;
using PoolsByLabel = std::map<std::string, std::vector<SharedPoolName>>;

// After pools have been loaded or removed.
void index_pools(Fleet& fleet);

// The first that takes these labels or this runner's name; a job that has no runner yet gives no name.
const PoolRule* rule_for(const Policy& policy, const std::string& scope, const Labels& labels,
                         const std::string& runner_name);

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

// The known pools, empty ones too, that offer the scope all these labels or are configured for them.
std::vector<const PoolEntry*> pools_serving(const Fleet& fleet, const std::string& scope, const Labels& labels);

// Where a job counts whose runner isn't known: in a pool whose runners could have run it, or else under its labels.
ScopedName pool_that_could_run(const Fleet& fleet, const std::string& scope, const Labels& labels);

// The configured pool or scale set that serves the job's queue, else its `runs_on`.
ScopedName queue_pool(const Fleet& fleet, const Repo& repo, const Job& job);

// The names under which the pool's waits and their incidents are filed: its own, then those of the queues that it
// serves.
std::vector<ScopedName> names_of_its_queues(const Fleet& fleet, const ScopedName& pool);

// What runners' names and their jobs tell of scale sets.

// GitHub lists neither scale sets nor their labels, so both are learnt from runners' names and their jobs.
struct ScaleSet {
  Labels labels;
  bool named_by_jobs = false;
  Time last_seen;
};

// Whether the name has the form SET-runner-xxxxx.
bool names_a_scale_set(const std::string& runner_name);
bool in_scale_set(const RunnerReport& runner);

std::string set_named_in(const Fleet& fleet, const std::string& scope, const std::string& runner_name,
                         const Labels& asked);
// Notes the set that such a name stands for, and that it serves the labels `asked`. Returns its name.
std::string note_scale_set(Fleet& fleet, const std::string& scope, const std::string& runner_name, const Labels& asked,
                           Time at);

// A pool's name can be a long list of labels. People see a title in its place.

// After a listing. A pool that has lost its runners keeps its title.
void give_titles(Fleet& fleet, const std::string& scope);

// Its name, unless it has a title.
const std::string& title_of(const Fleet& fleet, const ScopedName& pool);

}  // namespace runnerwatch::fleet
