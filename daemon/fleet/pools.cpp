#include "fleet/pools.h"

#include "base/collections.h"
#include "base/text.h"
#include "fleet/jobs.h"
#include "fleet/scale_sets.h"

namespace runnerwatch::fleet {
namespace {

constexpr std::size_t most_offers = 32;

// The first that takes these labels or this runner's name; a job that has no runner yet gives no name.
const PoolRule* rule_for(const Policy& policy, const std::string& scope, const Labels& labels,
                         const std::string& runner_name) {
  const auto found = std::ranges::find_if(policy.pools, [&](const PoolRule& rule) {
    const bool by_labels = !rule.labels.empty() && labels.covers(rule.labels);
    const bool by_name = !rule.runners.empty() && !runner_name.empty() && matches_glob(rule.runners, runner_name);
    return (by_labels || by_name) && policy.applies(rule, scope);
  });
  return found == policy.pools.end() ? nullptr : &*found;
}

void note_offer(Pool& pool, const Labels& offer) {
  if (pool.serves(offer)) return;
  std::erase_if(pool.offers, [&](const Labels& older) { return offer.covers(older); });
  if (pool.offers.size() == most_offers) pool.offers.erase(pool.offers.begin());
  pool.offers.push_back(offer);
}

// Sets the pool and all that follows from it, once the scale set is known.
void assign_pool(Fleet& fleet, const std::string& scope, Runner& runner, Time at) {
  const ScaleSet* set = find_in(fleet.scale_sets, ScopedName{scope, runner.scale_set});
  runner.offered = set ? runner.labels.with(set->labels) : runner.labels;
  const PoolRule* rule = rule_for(fleet.policy, scope, runner.offered, runner.name);
  runner.ephemeral = runner.flagged_ephemeral || set || (rule && rule->ephemeral);

  Labels shared = runner.offered.without(Labels({runner.name}));
  if (shared.empty()) shared = runner.offered;
  runner.pool = shared.empty() ? "(no labels)" : shared.joined();
  if (set) runner.pool = runner.scale_set;
  if (rule) runner.pool = rule->name;

  Pool& pool = fleet.pools[{scope, runner.pool}];
  if (pool.offers.empty()) pool.ephemeral = runner.ephemeral;
  note_offer(pool, shared);
  pool.has_scale_set = pool.has_scale_set || set;
  pool.last_seen = std::max(pool.last_seen, at);
}

template <typename Visit>
void each_runner(Fleet& fleet, const std::string& scope, Visit visit) {
  for (auto& [_, list] : fleet.lists) {
    if (list.scope != scope) continue;
    for (auto& [name, runner] : list.runners) visit(runner);
  }
}

// More is known of the set now, which may move its runners. No pool is left behind under the mistaken name.
void place_again(Fleet& fleet, const ScopedName& set, Time at) {
  bool name_in_use = false;
  each_runner(fleet, set.scope, [&](Runner& runner) {
    if (runner.scale_set == set.name) place_runner(fleet, set.scope, runner, at);
    name_in_use = name_in_use || runner.pool == set.name;
  });
  if (!name_in_use && !fleet.policy.rule_of(set)) fleet.pools.erase(set);
}

// A repository, its organisation and their enterprise each have the configured pool. Only the one with the runners is
// held to it.
bool answers_for_min_online(const Fleet& fleet, const PoolEntry& pool) {
  const std::string& scope = pool.first.scope;
  if (!pool.second.offers.empty()) return true;
  const auto has_runners_in = [&](const std::string& other) {
    const Pool* shared = find_in(fleet.pools, ScopedName{other, pool.first.name});
    return shared && !shared->offers.empty();
  };
  if (is_enterprise(scope)) {
    return fleet.policy.rule_of(pool.first)->scope == scope ||
           std::ranges::none_of(fleet.orgs, [&](const auto& org) { return has_runners_in(org.first); });
  }
  return fleet.scopes.contains(scope) && !is_enterprise(fleet.policy.rule_of(pool.first)->scope) &&
         !has_runners_in(owner_of(scope)) && std::ranges::none_of(fleet.policy.enterprises, has_runners_in);
}

}  // namespace

void place_runner(Fleet& fleet, const std::string& scope, Runner& runner, Time at) {
  runner.scale_set = in_scale_set(runner) ? note_scale_set(fleet, scope, runner.name, runner.labels, at) : "";
  assign_pool(fleet, scope, runner, at);
}

void place_job(Fleet& fleet, const std::string& scope, Runner& runner, Job& job) {
  if (!runner.scale_set.empty()) {
    const std::string set = note_scale_set(fleet, scope, runner.name, job.labels, job.seen_at);
    if (set != runner.scale_set || !runner.offered.covers(job.labels))
      place_again(fleet, {scope, runner.scale_set}, job.seen_at);
  }
  job.pool = {scope, runner.pool};
  job.runner_ephemeral = runner.ephemeral;
}

void place_job_of_unlisted_runner(Fleet& fleet, const Repo& repo, Job& job) {
  const auto pools = pools_serving(fleet, repo, job.labels);
  const auto ephemeral = std::ranges::find_if(pools, [](const PoolEntry* pool) { return pool->second.ephemeral; });
  const std::string scope = ephemeral == pools.end() ? repo.scope : (*ephemeral)->first.scope;
  const bool looks_static = job.labels.has("self-hosted") && !pools.empty() && ephemeral == pools.end();
  if (names_a_scale_set(job.runner_name) && !looks_static) {
    Runner unseen;
    unseen.name = job.runner_name;
    unseen.scale_set = note_scale_set(fleet, scope, job.runner_name, job.labels, job.seen_at);
    assign_pool(fleet, scope, unseen, job.seen_at);
    job.pool = {scope, unseen.pool};
  } else if (const PoolRule* rule = rule_for(fleet.policy, scope, job.labels, job.runner_name)) {
    job.pool = {scope, rule->name};
  } else {
    job.pool = ephemeral == pools.end() ? ScopedName{scope, runs_on(job)} : (*ephemeral)->first;
  }
  const Pool* pool = find_in(fleet.pools, job.pool);
  job.runner_ephemeral = pool && pool->ephemeral;
}

void review_pools(Fleet& fleet, const std::string& scope, Duration elapsed, Time at) {
  struct Staff {
    bool all_ephemeral = true;
    std::size_t online = 0;
  };
  std::map<std::string_view, Staff> staffs;
  each_runner(fleet, scope, [&](const Runner& runner) {
    Staff& staff = staffs[runner.pool];
    staff.all_ephemeral = staff.all_ephemeral && runner.ephemeral;
    staff.online +=
        runner.online || (runner.works_offline() && runner.offline_for < fleet.policy.detect.offline_after_in_job())
            ? 1
            : 0;
  });
  for (PoolEntry& entry : fleet.pools) {
    if (entry.first.scope != scope) continue;
    Pool& pool = entry.second;
    const Staff* staff = find_in(staffs, entry.first.name);
    if (staff) pool.ephemeral = staff->all_ephemeral;
    const PoolRule* rule = fleet.policy.rule_of(entry.first);
    const bool is_short =
        rule && (staff ? staff->online : 0) < rule->min_online && answers_for_min_online(fleet, entry);
    // Off hours excuse a shortage that begins in them, but end none.
    const bool established = is_short && pool.short_since != never && pool.short_for >= rule->detect.offline_after;
    if (!is_short || (!established && rule->is_off(at))) {
      pool.short_since = never;
      pool.short_for = {};
      continue;
    }
    if (pool.short_since != never) pool.short_for += elapsed;
    pool.short_since = std::min(pool.short_since, at);
  }
}

std::vector<const PoolEntry*> pools_serving(const Fleet& fleet, const Repo& repo, const Labels& labels) {
  std::vector<const PoolEntry*> serving;
  if (labels.empty()) return serving;
  const PoolRule* rule = rule_for(fleet.policy, repo.scope, labels, "");
  for (const PoolEntry& pool : fleet.pools) {
    const bool in_reach = pool.first.scope == repo.scope || pool.first.scope == repo.org_list ||
                          (is_enterprise(pool.first.scope) && !holds(fleet.policy.users, repo.scope));
    if (in_reach && (pool.second.serves(labels) || (rule && rule->name == pool.first.name))) serving.push_back(&pool);
  }
  return serving;
}

ScopedName queue_pool(const Fleet& fleet, const Repo& repo, const Job& job) {
  if (const PoolRule* rule = rule_for(fleet.policy, repo.scope, job.labels, "")) return {repo.scope, rule->name};
  const auto pools = pools_serving(fleet, repo, job.labels);
  for (const PoolEntry* pool : pools) {
    if (pool->second.has_scale_set) return {repo.scope, pool->first.name};
  }
  // Rules lie in the order of the configuration, where the first match wins.
  const auto rule_of = [&](const PoolEntry* pool) { return fleet.policy.rule_of(pool->first); };
  const bool only_configured = !pools.empty() && std::ranges::all_of(pools, rule_of);
  return {repo.scope, only_configured ? std::ranges::min(pools, {}, rule_of)->first.name : runs_on(job)};
}

}  // namespace runnerwatch::fleet
