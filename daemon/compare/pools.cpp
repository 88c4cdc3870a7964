#include <cmath>
#include <set>

#include "base/collections.h"
#include "compare/subjects.h"

namespace runnerwatch::compare {
namespace {

constexpr std::size_t fewest_pools_allowed_for = 4;
// A longer row is one fault, and says no more of how often the job fails.
constexpr int failures_counted_of_a_row = 3;
// A job that has been bad for so long is known to be.
constexpr Duration until_a_row_is_no_news = 3h;
// Lengths drift together, with caches and load.
constexpr double chance_of_a_slow_job = 0.25;
constexpr double chance_of_a_time_out = 0.05;
// One that has yet to pass there may be still being written.
constexpr double chance_of_a_new_job = 0.35;
constexpr Duration at_the_same_time = 1h;

// A broken main branch spoils any number of jobs. So it takes two repositories, or three where the errors may be
// theirs.
Rule rule_for(Sort sort, double threshold, std::size_t runners) {
  Rule rule{.threshold = threshold, .fewest_passes = 3, .runners = runners, .most_of_a_repo = 0.75 * threshold};
  if (sort == Sort::machine) rule.most_of_a_repo = 0;
  if (sort == Sort::machine || sort == Sort::slow) rule.fewest_passes = 5;
  if (sort == Sort::any_failure) rule.most_of_a_repo = 0.38 * threshold;
  if (sort == Sort::slow) rule.fewest_kinds = 3;
  return rule;
}

// An error of the code is the pool's only if another repository has the very same, as for a missing header.
void leave_out_what_is_not_the_pools(const Trials& pool) {
  std::map<std::uint32_t, std::set<std::int64_t>> repos_by_error;
  const auto is_own = [](const Trial* trial) { return trial->result->outcome == Outcome::own_error; };
  for (const Trial* trial : pool) {
    if (is_own(trial) && trial->result->error != 0) repos_by_error[trial->result->error].insert(trial->kind->repo);
  }
  for (Trial* trial : pool) {
    if (trial->is_a_runners_fault || (is_own(trial) && repos_by_error[trial->result->error].size() < 2))
      trial->mark = Mark::none;
  }
}

// Begun after this one failed, so its repository is not broken.
bool has_passed_in_another_pool(const Trial& trial) {
  const std::vector<Result>& results = trial.kind->results;
  const auto from = std::ranges::lower_bound(results, trial.result->ended, {}, &Result::ended);
  const auto to = std::ranges::upper_bound(results, trial.result->ended + at_the_same_time, {}, &Result::ended);
  const auto next = std::find_if(from, to, [&](const Result& other) { return other.pool != trial.result->pool; });
  return next != to && next->passed() && next->change == trial.result->change;
}

// Gives each bad one the chance that it had before its row began.
void weigh_against_its_past(const Trials& kind, Sort sort) {
  Rate past(sort);
  Rate row(sort);
  int in_row = 0;
  Time row_began = never;
  bool has_passed = false;
  for (Trial* trial : kind) {
    if (trial->mark == Mark::good) {
      past.add(std::exchange(row, Rate(sort)));
      past.add(*trial);
      in_row = 0;
      row_began = never;
      has_passed = true;
    } else if (!trial->is_a_runners_fault && in_row++ < failures_counted_of_a_row) {
      row.add(*trial);
    }
    if (!trial->is_bad()) continue;
    trial->row_began = row_began = std::min(row_began, trial->result->ended);
    trial->chance = sort == Sort::slow ? chance_of_a_slow_job : past.chance();
    if (trial->result->outcome == Outcome::timed_out) trial->chance = std::max(past.chance(), chance_of_a_time_out);
    if (!has_passed && sort != Sort::machine) trial->chance = std::max(trial->chance, chance_of_a_new_job);
    if (trial->result->ended - row_began > until_a_row_is_no_news) trial->chance = 1;
    trial->is_shared = false;
    trial->may_be_its_repos = sort == Sort::slow || !has_passed_in_another_pool(*trial);
  }
}

std::optional<Stretch> test_pool(const Trials& pool, const std::vector<Trials>& kinds, Sort sort, const Rule& rule) {
  if (std::ranges::none_of(pool, &Trial::is_bad)) return std::nullopt;
  for (const Trials& kind : kinds) weigh_against_its_past(kind, sort);
  return latest_stretch(pool, sort, rule);
}

Fault fault_of_pool(const std::vector<Trials>& kinds, const Stretch& stretch) {
  Fault fault = fault_of(stretch);
  std::set<const Kind*> spoilt;
  for (const Trial& trial : stretch.bad) spoilt.insert(trial.kind);
  for (const Trials& kind : kinds) {
    const bool is_spoilt = spoilt.contains(kind.front()->kind);
    const std::size_t before = fault.own.jobs;
    for (const Trial* trial : kind) {
      if (trial->result->started >= fault.since) {
        ++fault.own.jobs;
      } else if (is_spoilt) {
        fault.others.add(!trial->result->passed());
      }
    }
    if (fault.own.jobs > before) fault.kinds.add(is_spoilt);
  }
  fault.own.bad = stretch.bad.size();
  return fault;
}

using StretchesOfPools = std::map<PoolKey, std::vector<Stretch>>;

// What pools share, such as a network or an action, breaks them together. Then a quiet one needs no evidence of its
// own.
void test_all_pools_together(const Table& table, Sort sort, const Rule& rule, StretchesOfPools& found) {
  const auto together = table.pools.size() > 1 ? latest_stretch(table.in_order, sort, rule) : std::nullopt;
  if (!together || !together->is_shown) return;
  const Time from = together->bad.front().result->ended;
  const auto ended = [](const Trial* trial) { return trial->result->ended; };
  std::size_t at_work = 0;
  std::map<PoolKey, Trials> failing;
  for (const auto& [key, pool] : table.pools) {
    const auto first = std::ranges::lower_bound(pool, from, {}, ended);
    const auto last = std::ranges::upper_bound(pool, together->last_bad(), {}, ended);
    const auto bad = std::count_if(first, last, std::mem_fn(&Trial::is_bad));
    const auto good = std::count_if(first, last, [](const Trial* trial) { return trial->mark == Mark::good; });
    at_work += bad + good > 0 ? 1 : 0;
    if (bad > good) failing[key].assign(std::find_if(first, last, std::mem_fn(&Trial::is_bad)), pool.end());
  }
  if (failing.size() < 2 || 3 * failing.size() < 2 * at_work) return;
  for (const auto& [key, trials] : failing) found[key].push_back(given_stretch(trials, sort, rule));
}

std::size_t runners_in(const Trials& pool) {
  std::set<RunnerKey> runners;
  for (const Trial* trial : pool) {
    if (runners.insert(trial->result->runner).second && runners.size() > 2) break;
  }
  return runners.size();
}

}  // namespace

void compare_pools(Table& table, double odds, Comparison& comparison) {
  const double threshold = std::log(odds * static_cast<double>(std::max(table.pools.size(), fewest_pools_allowed_for)));
  std::map<PoolKey, std::vector<Trials>> kinds;
  for (const Trials& kind : table.kinds) {
    for (Trial* trial : kind) {
      std::vector<Trials>& of_pool = kinds[trial->result->pool];
      if (of_pool.empty() || of_pool.back().front()->kind != trial->kind) of_pool.emplace_back();
      of_pool.back().push_back(trial);
    }
  }
  StretchesOfPools failing;
  for (const Sort sort : {Sort::machine, Sort::unexplained, Sort::any_failure}) {
    if (!mark_failures(table, sort)) continue;
    for (const auto& [key, pool] : table.pools) {
      const Rule rule = rule_for(sort, threshold, runners_in(pool));
      leave_out_what_is_not_the_pools(pool);
      auto stretch = test_pool(pool, kinds.at(key), sort, rule);
      // A fault of its only machine is that runner's.
      if (stretch && (rule.runners > 1 || sort != Sort::machine)) failing[key].push_back(std::move(*stretch));
    }
    test_all_pools_together(table, sort, rule_for(sort, threshold, runners_in(table.in_order)), failing);
  }
  for (auto& [key, stretches] : failing) {
    if (const auto best = best_of(std::move(stretches)))
      comparison.pools[key].failing = fault_of_pool(kinds.at(key), *best);
  }

  const Paces paces = usual_paces(table);
  for (const auto& [key, pool] : table.pools) {
    mark_slow_for_pool(kinds.at(key), paces);
    // Of jobs that start together, the slow ones end together, last.
    Trials by_start = pool;
    std::ranges::stable_sort(by_start, {}, [](const Trial* trial) { return trial->result->started; });
    if (const auto stretch =
            test_pool(by_start, kinds.at(key), Sort::slow, rule_for(Sort::slow, threshold, runners_in(pool))))
      comparison.pools[key].slow = fault_of_pool(kinds.at(key), *stretch);
  }
}

}  // namespace runnerwatch::compare
