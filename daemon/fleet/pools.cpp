#include "fleet/pools.h"

#include <set>

#include "base/collections.h"
#include "base/text.h"
#include "fleet/jobs.h"

namespace runnerwatch::fleet {
namespace {

constexpr std::string_view runner_infix = "-runner-";
constexpr std::size_t suffix_length = 5;
// Kubernetes draws its random suffixes from these, which tells "g7znw" from "cpu16".
constexpr std::string_view generated_letters = "bcdfghjklmnpqrstvwxz2456789";

// SET-xxxxx-runner-xxxxx or SET-runner-xxxxx? What jobs ask for settles it; until then the letters do.
std::string scale_set_of(const Fleet& fleet, const std::string& scope, const std::string& runner_name,
                         const Labels& asked) {
  std::string stem = lower(runner_name.substr(0, runner_name.size() - suffix_length - runner_infix.size()));
  if (stem.size() < suffix_length + 2 || stem[stem.size() - suffix_length - 1] != '-') return stem;
  std::string shorter = stem.substr(0, stem.size() - suffix_length - 1);
  if (asked.has(stem)) return stem;
  if (asked.has(shorter)) return shorter;
  for (const std::string& name : {stem, shorter}) {
    if (const Pool* pool = find_in(fleet.pools, ScopedName{scope, name}); pool && pool->named_by_jobs) return name;
  }
  return stem.find_first_not_of(generated_letters, shorter.size() + 1) == std::string::npos ? shorter : stem;
}

// A machine that someone called "gpu-runner-alpha" has labels, and GitHub doesn't call it ephemeral.
bool in_scale_set(const Runner& runner) {
  return names_a_scale_set(runner.name) && (runner.flagged_ephemeral || !runner.labels.has("self-hosted"));
}

Pool& note_scale_set(Fleet& fleet, const ScopedName& key, const Labels& asked, Time at) {
  Pool& pool = fleet.pools[key];
  if (!pool.scale_set) pool.labels = Labels({key.name});
  pool.ephemeral = pool.scale_set = true;
  pool.named_by_jobs = pool.named_by_jobs || asked.has(key.name);
  if (!pool.labels.covers(asked)) pool.labels = pool.labels.with(asked);
  pool.last_seen = std::max(pool.last_seen, at);
  return pool;
}

template <typename Visit>
void each_runner(Fleet& fleet, const std::string& scope, Visit visit) {
  for (auto& [_, list] : fleet.lists) {
    if (list.scope != scope) continue;
    for (auto& [name, runner] : list.runners) visit(runner);
  }
}

// The set was misnamed, so its runners move and no empty pool is left behind.
void rename_scale_set(Fleet& fleet, const std::string& scope, const std::string& from, const Labels& asked, Time at) {
  bool still_used = false;
  each_runner(fleet, scope, [&](Runner& runner) {
    if (runner.pool != from) return;
    if (in_scale_set(runner)) runner.pool = scale_set_of(fleet, scope, runner.name, asked);
    if (runner.pool != from) note_scale_set(fleet, {scope, runner.pool}, {}, at);
    still_used = still_used || runner.pool == from;
  });
  if (!still_used) fleet.pools.erase({scope, from});
}

}  // namespace

bool names_a_scale_set(const std::string& runner_name) {
  if (runner_name.size() <= runner_infix.size() + suffix_length) return false;
  const std::size_t suffix = runner_name.size() - suffix_length;
  return std::string_view(runner_name).substr(0, suffix).ends_with(runner_infix) &&
         runner_name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789", suffix) == std::string::npos;
}

void place_runner(Fleet& fleet, const std::string& scope, Runner& runner, Time at) {
  if (in_scale_set(runner)) {
    runner.ephemeral = true;
    runner.pool = scale_set_of(fleet, scope, runner.name, runner.labels);
    note_scale_set(fleet, {scope, runner.pool}, {}, at);
    return;
  }
  runner.ephemeral = runner.flagged_ephemeral;
  Labels shared = runner.labels.without(Labels({runner.name}));
  if (shared.empty()) shared = runner.labels;
  runner.pool = shared.empty() ? "(no labels)" : shared.joined();
  Pool& pool = fleet.pools.try_emplace({scope, runner.pool}, Pool{shared, runner.ephemeral}).first->second;
  pool.last_seen = std::max(pool.last_seen, at);
}

void place_job(Fleet& fleet, const std::string& scope, Runner& runner, Job& job) {
  if (in_scale_set(runner)) {
    const std::string set = scale_set_of(fleet, scope, runner.name, job.labels);
    note_scale_set(fleet, {scope, set}, job.labels, job.seen_at);
    if (set != runner.pool) rename_scale_set(fleet, scope, std::string(runner.pool), job.labels, job.seen_at);
  }
  job.pool = {scope, runner.pool};
}

void place_job_of_unlisted_runner(Fleet& fleet, const Repo& repo, Job& job) {
  const auto pools = pools_serving(fleet, repo, job.labels);
  const auto ephemeral = std::ranges::find_if(pools, [](const PoolEntry* pool) { return pool->second.ephemeral; });
  const std::string& scope = ephemeral == pools.end() ? repo.scope : (*ephemeral)->first.scope;
  const bool known_otherwise = ephemeral != pools.end() && !(*ephemeral)->second.scale_set;
  if (names_a_scale_set(job.runner_name) && (!job.labels.has("self-hosted") || pools.empty()) && !known_otherwise) {
    job.pool = {scope, scale_set_of(fleet, scope, job.runner_name, job.labels)};
    note_scale_set(fleet, job.pool, job.labels, job.seen_at);
  } else {
    job.pool = ephemeral == pools.end() ? ScopedName{scope, runs_on(job)} : (*ephemeral)->first;
  }
}

void review_pools(Fleet& fleet, const std::string& scope) {
  std::map<std::string_view, bool> all_ephemeral;
  each_runner(fleet, scope, [&](const Runner& runner) {
    bool& all = all_ephemeral.try_emplace(runner.pool, true).first->second;
    all = all && runner.ephemeral;
  });
  for (const auto& [name, ephemeral] : all_ephemeral) fleet.pools[{scope, std::string(name)}].ephemeral = ephemeral;
}

std::vector<const PoolEntry*> pools_serving(const Fleet& fleet, const Repo& repo, const Labels& labels) {
  std::vector<const PoolEntry*> serving;
  if (labels.empty()) return serving;
  for (const PoolEntry& pool : fleet.pools) {
    const bool in_reach = pool.first.scope == repo.scope || pool.first.scope == repo.org_list;
    if (in_reach && pool.second.labels.covers(labels)) serving.push_back(&pool);
  }
  return serving;
}

std::string queue_pool(const Fleet& fleet, const Repo& repo, const Job& job) {
  for (const PoolEntry* pool : pools_serving(fleet, repo, job.labels)) {
    if (pool->second.scale_set) return pool->first.name;
  }
  return runs_on(job);
}

bool offers(const Runner& runner, const Pool* pool, const Labels& wanted) {
  return runner.labels.covers(wanted) || (pool && pool->scale_set && pool->labels.covers(wanted));
}

}  // namespace runnerwatch::fleet
