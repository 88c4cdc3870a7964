#include "fleet/observe/observer.h"

namespace runnerwatch::fleet {
namespace {

template <typename Map>
void keep_only(Map& known, Map& wanted) {
  std::erase_if(known, [&](const auto& entry) { return !wanted.contains(entry.first); });
  known.merge(wanted);
}

void change_repos(Fleet& fleet, const Fleet& wanted) {
  std::erase_if(fleet.repos, [&](const auto& entry) {
    return !fleet.scopes.contains(entry.second.scope) ||
           !watches_repo(fleet.policy, entry.second.scope, entry.second.name);
  });
  std::erase_if(fleet.runs, [&](const auto& entry) { return !fleet.repos.contains(entry.second.repo); });
  for (const auto& entry : wanted.repos) {
    const Repo& named = entry.second;
    if (std::ranges::any_of(fleet.repos, [&](const auto& known) { return known.second.scope == named.scope; }))
      continue;
    const Id id = std::min<Id>(fleet.repos.empty() ? 0 : fleet.repos.begin()->first, 0) - 1;
    fleet.repos[id] = make_repo(id, named.name, named.scope);
  }
}

void change_lists(Fleet& fleet, Fleet& wanted) {
  for (const auto& [_, repo] : fleet.repos) {
    if (fleet.lists.contains(repo.own_list) && fleet.policy.reads_own_runners(repo.scope) != false)
      wanted.lists.try_emplace(repo.own_list, RunnerList{.scope = repo.scope, .on_demand = true});
  }
  for (auto& [owner, list] : fleet.lists) {
    const RunnerList* anew = find_in(wanted.lists, owner);
    if (!anew) continue;
    list.owner = owner;
    list.scope = anew->scope;
    list.on_demand = anew->on_demand;
    list.is_placeholder = anew->is_placeholder;
  }
  keep_only(fleet.lists, wanted.lists);
}

void note_renaming(Fleet& fleet, const ScopedName& from, const ScopedName& to) {
  const Pool* before = find_in(fleet.pools, from);
  Pool* after = find_in(fleet.pools, to);
  if (!before || !after) return;
  after->former_names.push_back(from.name);
  std::ranges::copy(before->former_names, std::back_inserter(after->former_names));
  sort_unique(after->former_names);
}

void change_pools(Fleet& fleet, Fleet& wanted) {
  const auto unwatched = [&](const auto& entry) { return !fleet.knows_scope(entry.first.scope); };
  std::erase_if(fleet.pools, unwatched);
  std::erase_if(fleet.scale_sets, unwatched);
  std::erase_if(fleet.queues, unwatched);
  std::map<ScopedName, std::set<std::string>> left;  // With where its runners went.
  std::set<ScopedName> staffed;
  for (auto& [_, list] : fleet.lists) {
    for (auto& [name, runner] : list.runners) {
      std::set<std::string>& went_to = left[{list.scope, runner.pool}];
      place_runner(fleet, list, runner, runner.seen_at);
      went_to.insert(runner.pool);
      staffed.insert({list.scope, runner.pool});
    }
  }
  // An autoscaled pool may have no runner just now.
  for (const auto& [name, pool] : fleet.pools) {
    if (left.contains(name) || fleet.policy.rule_of(name)) continue;
    for (const Labels& offer : pool.offers) {
      if (const PoolRule* rule = rule_for(fleet.policy, name.scope, offer, "")) left[name].insert(rule->name);
    }
  }
  for (const auto& [name, pool] : wanted.pools) fleet.pools.try_emplace(name, pool);
  for (const auto& [name, went_to] : left) {
    if (went_to.size() == 1 && !staffed.contains(name)) note_renaming(fleet, name, {name.scope, *went_to.begin()});
  }
  std::erase_if(fleet.pools, [&](const PoolEntry& pool) {
    const bool deserted = pool.second.offers.empty() || left.contains(pool.first);
    return deserted && !staffed.contains(pool.first) && !fleet.policy.rule_of(pool.first);
  });
  for (const auto& [name, pool] : wanted.pools) {
    Pool& known = fleet.pools.at(name);
    known.ephemeral = fleet.policy.rule_of(name)->ephemeral.value_or(known.ephemeral);
  }
  index_pools(fleet);
}

}  // namespace

void change_policy(Fleet& fleet, const Policy& policy) {
  Fleet wanted(policy, fleet.started);
  const bool takes_other_repos = policy.repo_rules != fleet.policy.repo_rules || policy.repos != fleet.policy.repos;
  fleet.policy = policy;
  fleet.usual = {};
  for (const auto& [name, scope] : wanted.scopes) {
    Scope& known = fleet.scopes[name];
    known.kind = scope.kind;
    if (takes_other_repos) known.repositories.last_success.reset();
  }
  keep_only(fleet.scopes, wanted.scopes);
  keep_only(fleet.orgs, wanted.orgs);
  change_repos(fleet, wanted);
  change_lists(fleet, wanted);
  change_pools(fleet, wanted);
}

bool was_read_elsewhere(const Fleet& fleet, const std::string& server) {
  return std::ranges::any_of(
      fleet.lists, [&](const auto& entry) { return !entry.second.server.empty() && entry.second.server != server; });
}

Fleet resume(Fleet stored, const Policy& policy, const std::string& server, Time now) {
  stored.server = server;
  stored.started = now;
  change_policy(stored, policy);
  for (auto& [_, list] : stored.lists) {
    for (auto& [name, runner] : list.runners) {
      // Most are long gone, so one more listing without them settles it.
      if (runner.ephemeral) runner.absences = 1;
      // When its list was read isn't stored, but its pool was seen then.
      if (const Pool* pool = find_in(stored.pools, {list.scope, runner.pool}); pool && runner.online)
        runner.presence.last_online = pool->last_seen;
      // If the system's clock was set back, a time in the future would stop the count.
      if (runner.presence.offline_since != never)
        runner.presence.offline_since = std::min(runner.presence.offline_since, now);
    }
  }
  for (auto& [_, repo] : stored.repos) {
    if (repo.webhooks.last > now) repo.webhooks = {};
    Webhooks& of_scope = stored.scopes.at(repo.scope).webhooks;
    if (repo.has_webhooks())
      of_scope = {std::min(of_scope.since, repo.webhooks.since), std::max(of_scope.last, repo.webhooks.last)};
  }
  std::erase_if(stored.runs, [&](const auto& entry) { return entry.second.health.read_at() > now + 1s; });
  for (auto& [_, run] : stored.runs) {
    stored.bulk_of_all_jobs += bulk_of_jobs(run);
    for (auto& [id, job] : run.jobs) job.kind = kind_of(run.repo, job);
    // A wait grows while nobody looks. The other runs keep their turns, or each restart would cost a read of them all.
    if (!is_settled(stored, run) && has_queued_job(run)) run.health = {};
  }
  return stored;
}

}  // namespace runnerwatch::fleet
