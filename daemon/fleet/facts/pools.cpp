#include "fleet/facts/pools.h"

#include "fleet/facts/fleet.h"

namespace runnerwatch::fleet {
namespace {

constexpr std::size_t most_offers = 32;

void index(Fleet& fleet, const ScopedName& pool, const Labels& labels) {
  SharedPoolName shared;
  for (const std::string& label : labels.names()) {
    std::vector<SharedPoolName>& pools = fleet.pools_by_label[label];
    const auto place =
        std::ranges::lower_bound(pools, pool, {}, [](const auto& name) -> const ScopedName& { return *name; });
    if (place != pools.end() && **place == pool) continue;
    if (!shared) shared = std::make_shared<const ScopedName>(pool);
    pools.insert(place, shared);
  }
}

// Those that have the rarest of the labels, and any of the rule's name.
std::set<ScopedName> pools_that_may_serve(const Fleet& fleet, const std::string& scope, const Labels& labels,
                                          const PoolRule* rule) {
  const PoolsByLabel::mapped_type none;
  const PoolsByLabel::mapped_type* fewest = nullptr;
  for (const std::string& label : labels.names()) {
    const auto* pools = find_in(fleet.pools_by_label, label);
    if (!pools || !fewest || pools->size() < fewest->size()) fewest = pools ? pools : &none;
  }
  std::set<ScopedName> names;
  for (const SharedPoolName& name : fewest ? *fewest : none) names.insert(*name);
  if (!rule) return names;
  names.insert({{scope, rule->name}, {owner_of(scope), rule->name}});
  for (const std::string& enterprise : fleet.policy.enterprises) names.insert({enterprise, rule->name});
  return names;
}

void note_offer(Fleet& fleet, const ScopedName& name, const Labels& offer) {
  Pool& pool = fleet.pools.at(name);
  if (pool.serves(offer)) return;
  index(fleet, name, offer);
  std::erase_if(pool.offers, [&](const Labels& older) { return offer.covers(older); });
  if (pool.offers.size() == most_offers) pool.offers.erase(pool.offers.begin());
  pool.offers.push_back(offer);
}

// Sets the pool and all that follows from it, once the scale set is known.
void assign_pool(Fleet& fleet, const RunnerList& list, Runner& runner, Time at) {
  const ScaleSet* set = find_in(fleet.scale_sets, {list.scope, runner.scale_set});
  const bool stays = runner.service.reused || (!runner.service.newcomer && runner.service.seen_idle);
  if (stays) fleet.orgs.at(owner_of(list.scope)).one_off_labels.note_lasting(runner.labels);
  auto [labels, run] = without_run(fleet, list.scope, runner.labels);
  runner.made_for_run = run;
  runner.offered = set ? labels.with(set->labels) : std::move(labels);
  // A drain may have taken its labels, and it still belongs to its pool.
  if (const OutOfService* drain = fleet.drain_of(runner.name, list.owner))
    runner.offered = runner.offered.with(drain->offered);
  const PoolRule* rule = rule_for(fleet.policy, list.scope, runner.offered, runner.name);
  const auto given = given_as_ephemeral(runner, rule);
  runner.ephemeral = given ? *given : behaves_as_ephemeral(list, runner);

  const Labels shared = shared_labels(runner);
  runner.pool = set ? runner.scale_set : shared.joined();
  if (runner.pool.empty()) runner.pool = "(no labels)";
  if (rule) runner.pool = rule->name;

  Pool& pool = fleet.pools[{list.scope, runner.pool}];
  if (pool.offers.empty()) pool.ephemeral = runner.ephemeral;
  note_offer(fleet, {list.scope, runner.pool}, shared);
  pool.has_scale_set = pool.has_scale_set || set;
  pool.last_seen = std::max(pool.last_seen, at);
  if (runner.ephemeral && runner.version) note_image(pool, *runner.version, runner.first_seen);
}

template <typename Visit>
void each_runner(Fleet& fleet, const std::string& scope, Visit visit) {
  for (auto& [_, list] : fleet.lists) {
    if (list.scope != scope) continue;
    for (auto& [name, runner] : list.runners) visit(list, runner);
  }
}

// More is known of the set now, which may move its runners. No pool is left behind under the mistaken name.
void place_again(Fleet& fleet, const ScopedName& set, Time at) {
  bool name_in_use = false;
  each_runner(fleet, set.scope, [&](const RunnerList& list, Runner& runner) {
    if (runner.scale_set == set.name) place_runner(fleet, list, runner, at);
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
    const Pool* shared = find_in(fleet.pools, {other, pool.first.name});
    return shared && !shared->offers.empty();
  };
  if (is_enterprise(scope)) {
    return fleet.policy.rule_of(pool.first)->scope == scope || std::ranges::none_of(fleet.orgs, [&](const auto& org) {
             return !is_enterprise(org.first) && has_runners_in(org.first);
           });
  }
  return fleet.scopes.contains(scope) && !is_enterprise(fleet.policy.rule_of(pool.first)->scope) &&
         !has_runners_in(owner_of(scope)) && std::ranges::none_of(fleet.policy.enterprises, has_runners_in);
}

struct RunnerCounts {
  bool all_ephemeral = true;
  bool made_for_runs = false;
  std::size_t may_be_online = 0;
  std::size_t ephemeral_online = 0;
  std::vector<std::string> names_as_labels;
};

std::map<std::string_view, RunnerCounts> count_runners(Fleet& fleet, const std::string& scope) {
  std::map<std::string_view, RunnerCounts> by_pool;
  each_runner(fleet, scope, [&](const RunnerList& /*list*/, const Runner& runner) {
    RunnerCounts& counts = by_pool[runner.pool];
    counts.all_ephemeral = counts.all_ephemeral && runner.ephemeral;
    counts.made_for_runs = counts.made_for_runs || (runner.ephemeral && runner.made_for_run != 0);
    if (!runner.ephemeral && runner.offered.has(lower(runner.name))) counts.names_as_labels.push_back(runner.name);
    const bool at_work =
        runner.works_offline() && runner.presence.offline_for < fleet.policy.detect.offline_after_in_job();
    counts.may_be_online += (!runner.offline() && !runner.seems_gone()) || at_work ? 1 : 0;
    counts.ephemeral_online += runner.ephemeral && runner.online && runner.absences == 0 ? 1 : 0;
  });
  return by_pool;
}

std::set<std::string_view> pools_with_turnover(const Fleet& fleet, const std::string& scope) {
  std::set<std::string_view> pools;
  for (const auto& [_, list] : fleet.lists) {
    if (list.scope != scope) continue;
    for (const auto& [labels, turnover] : list.turnovers) {
      if (turnover.shows_an_autoscaler()) pools.insert(turnover.pool);
    }
  }
  return pools;
}

void review_kind(Pool& pool, const PoolRule* rule, const RunnerCounts* counts, bool has_turnover) {
  const bool is_given = rule && rule->ephemeral.has_value();
  pool.inferred = !is_given && (has_turnover || (counts ? counts->made_for_runs : pool.inferred));
  pool.ephemeral = counts ? counts->all_ephemeral : pool.is_autoscaled();
}

// A limit may have been lowered, so a peak stands for a day.
void review_peak(Peak& peak, std::size_t online, Time at) {
  if (online > peak.online || (online > 0 && at - peak.reached_at > one_day)) peak = {.online = online, .holds = true};
  const bool holds = online > 0 && online == peak.online;
  if (holds) peak.reached_at = at;
  if (holds && !peak.holds) peak.returns = std::min(peak.returns + 1, Turnover::enough);
  peak.holds = holds;
}

void review_shortage(const Fleet& fleet, PoolEntry& entry, std::size_t online, Duration elapsed, Time at) {
  Pool& pool = entry.second;
  const PoolRule* rule = fleet.policy.rule_of(entry.first);
  const bool is_short = rule && online < rule->min_online && answers_for_min_online(fleet, entry);
  // Off hours excuse a shortage that begins in them, but end none.
  const bool established =
      is_short && pool.shortage.short_since != never && pool.shortage.short_for >= rule->detect.offline_after;
  if (!is_short || (!established && rule->is_off(at))) {
    pool.shortage = {};
    return;
  }
  if (pool.shortage.short_since != never) pool.shortage.short_for += elapsed;
  pool.shortage.short_since = std::min(pool.shortage.short_since, at);
}

}  // namespace

const PoolRule* rule_for(const Policy& policy, const std::string& scope, const Labels& labels,
                         const std::string& runner_name) {
  const auto found = std::ranges::find_if(policy.pools, [&](const PoolRule& rule) {
    const bool by_labels = !rule.labels.empty() && labels.covers(rule.labels);
    const bool by_name = !rule.runners.empty() && !runner_name.empty() && matches_glob(rule.runners, runner_name);
    return (by_labels || by_name) && policy.applies(rule, scope);
  });
  return found == policy.pools.end() ? nullptr : &*found;
}

void index_pools(Fleet& fleet) {
  fleet.pools_by_label.clear();
  for (const auto& [name, pool] : fleet.pools) {
    for (const Labels& offer : pool.offers) index(fleet, name, offer);
    index(fleet, name, pool.names_as_labels);
  }
}

void place_runner(Fleet& fleet, const RunnerList& list, Runner& runner, Time at) {
  runner.scale_set = in_scale_set(runner) ? note_scale_set(fleet, list.scope, runner.name, runner.labels, at) : "";
  assign_pool(fleet, list, runner, at);
}

void place_job(Fleet& fleet, const RunnerList& list, Runner& runner, Job& job) {
  note_labels_of_runner(fleet, list.scope, runner, job);
  if (!runner.scale_set.empty()) {
    const std::string set = note_scale_set(fleet, list.scope, runner.name, job.labels, job.seen_at);
    if (set != runner.scale_set || !runner.offered.covers(job.labels))
      place_again(fleet, {list.scope, runner.scale_set}, job.seen_at);
  } else if ((runner.ephemeral && runner.service.reused) || (runner.made_for_run == 0 && asks_for_own_run(job))) {
    place_runner(fleet, list, runner, job.seen_at);
  }
  job.pool = {list.scope, runner.pool};
  job.runner_ephemeral = runner.ephemeral;
}

void place_job_of_unlisted_runner(Fleet& fleet, const Repo& repo, Job& job) {
  const auto pools = pools_serving(fleet, repo.scope, job.labels);
  const auto scaled = std::ranges::find_if(pools, [](const PoolEntry* pool) { return pool->second.is_autoscaled(); });
  const std::string scope = scaled == pools.end() ? repo.scope : (*scaled)->first.scope;
  const bool looks_static = job.labels.has("self-hosted") && !pools.empty() && scaled == pools.end();
  if (names_a_scale_set(job.runner_name) && !looks_static) {
    Runner unseen;
    unseen.name = job.runner_name;
    unseen.scale_set = note_scale_set(fleet, scope, job.runner_name, job.labels, job.seen_at);
    assign_pool(fleet, {.scope = scope}, unseen, job.seen_at);
    job.pool = {scope, unseen.pool};
  } else if (const PoolRule* rule = rule_for(fleet.policy, scope, job.labels, job.runner_name)) {
    job.pool = {scope, rule->name};
  } else {
    job.pool = scaled == pools.end() ? pool_that_could_run(fleet, scope, job.labels) : (*scaled)->first;
  }
  const Pool* pool = find_in(fleet.pools, job.pool);
  const QueueHistory* history = find_in(fleet.queues, {repo.scope, runs_on(job)});
  job.runner_ephemeral =
      pool ? pool->is_autoscaled() : asks_for_own_run(job) || (history && history->shows_an_autoscaler());
}

void place_past_job(const Fleet& fleet, const Repo& repo, Job& job) {
  if (const RunnerList* list = fleet.list_holding(repo, job.runner_name)) {
    const Runner& runner = list->runners.at(job.runner_name);
    job.pool = {list->scope, runner.pool};
    job.runner_listed = true;
    job.runner_ephemeral = runner.ephemeral;
    return;
  }
  const PoolRule* rule = rule_for(fleet.policy, repo.scope, job.labels, job.runner_name);
  job.pool = pool_that_could_run(fleet, repo.scope, job.labels);
  if (!fleet.pools.contains(job.pool) && names_a_scale_set(job.runner_name))
    job.pool.name = set_named_in(fleet, repo.scope, job.runner_name, job.labels);
  if (rule) job.pool.name = rule->name;
}

void note_image(Pool& pool, const Version& version, Time seen_at) {
  if (std::pair(seen_at, std::optional(version)) < std::pair(pool.image_seen_at, pool.image_version)) return;
  pool.image_version = version;
  pool.image_seen_at = seen_at;
}

void review_pools(Fleet& fleet, const std::string& scope, Duration elapsed, Time at) {
  const auto by_pool = count_runners(fleet, scope);
  const auto with_turnover = pools_with_turnover(fleet, scope);
  for (PoolEntry& entry : fleet.pools) {
    if (entry.first.scope != scope) continue;
    const RunnerCounts* counts = find_in(by_pool, entry.first.name);
    review_kind(entry.second, fleet.policy.rule_of(entry.first), counts, with_turnover.contains(entry.first.name));
    if (counts) entry.second.names_as_labels = Labels(counts->names_as_labels);
    index(fleet, entry.first, entry.second.names_as_labels);
    review_peak(entry.second.peak, counts ? counts->ephemeral_online : 0, at);
    review_shortage(fleet, entry, counts ? counts->may_be_online : 0, elapsed, at);
  }
  give_titles(fleet, scope);
}

ScopedName pool_that_could_run(const Fleet& fleet, const std::string& scope, const Labels& labels) {
  const auto pools = pools_serving(fleet, scope, labels);
  const PoolRule* rule = rule_for(fleet.policy, scope, labels, "");
  if (pools.empty()) return {scope, rule ? rule->name : name_of_queue(labels)};
  const Time last_listed =
      std::ranges::max(pools, {}, [](const PoolEntry* pool) { return pool->second.last_seen; })->second.last_seen;
  return std::ranges::max(pools, {},
                          [&](const PoolEntry* pool) {
                            const bool has_runners = pool->second.last_seen > last_listed - 1h;
                            return std::tuple(rule && rule->name == pool->first.name, has_runners,
                                              pool->second.is_autoscaled());
                          })
      ->first;
}

std::vector<const PoolEntry*> pools_serving(const Fleet& fleet, const std::string& scope, const Labels& labels) {
  std::vector<const PoolEntry*> serving;
  if (labels.empty()) return serving;
  const PoolRule* rule = rule_for(fleet.policy, scope, labels, "");
  const std::string owner = owner_of(scope);
  for (const ScopedName& name : pools_that_may_serve(fleet, scope, labels, rule)) {
    const auto found = fleet.pools.find(name);
    if (found == fleet.pools.end()) continue;
    const PoolEntry& pool = *found;
    const bool in_reach = pool.first.scope == scope || pool.first.scope == owner ||
                          (is_enterprise(pool.first.scope) && !holds(fleet.policy.users, scope));
    if (in_reach && (pool.second.serves(labels) || (rule && rule->name == pool.first.name))) serving.push_back(&pool);
  }
  return serving;
}

std::vector<ScopedName> names_of_its_queues(const Fleet& fleet, const ScopedName& pool) {
  std::vector<ScopedName> names{pool};
  const Pool* known = find_in(fleet.pools, pool);
  for (const auto& [queue, _] : fleet.queues) {
    const bool in_reach = queue.scope == pool.scope || owner_of(queue.scope) == pool.scope || is_enterprise(pool.scope);
    if (!known || !in_reach || !known->serves(Labels::parse(queue.name))) continue;
    for (const ScopedName& name : {queue, ScopedName{queue.scope, pool.name}}) {
      if (!holds(names, name)) names.push_back(name);
    }
  }
  return names;
}

ScopedName queue_pool(const Fleet& fleet, const Repo& repo, const Job& job) {
  if (const PoolRule* rule = rule_for(fleet.policy, repo.scope, job.labels, "")) return {repo.scope, rule->name};
  const auto pools = pools_serving(fleet, repo.scope, job.labels);
  for (const PoolEntry* pool : pools) {
    if (pool->second.has_scale_set) return {repo.scope, pool->first.name};
  }
  // Rules lie in the order of the configuration, where the first match wins.
  const auto rule_of = [&](const PoolEntry* pool) { return fleet.policy.rule_of(pool->first); };
  const bool only_configured = !pools.empty() && std::ranges::all_of(pools, rule_of);
  return {repo.scope, only_configured ? std::ranges::min(pools, {}, rule_of)->first.name : runs_on(job)};
}

}  // namespace runnerwatch::fleet
