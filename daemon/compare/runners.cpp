#include <cmath>
#include <ranges>
#include <set>
#include <unordered_map>

#include "base/collections.h"
#include "compare/subjects.h"

namespace runnerwatch::compare {
namespace {

constexpr std::size_t fewest_runners_allowed_for = 10;
constexpr std::size_t passes_that_end_slowness = 3;
constexpr std::size_t shortest_row_of_a_kind = 3;
constexpr std::size_t shortest_row_in_a_pool = 4;
constexpr std::size_t most_steps_to_a_peer = 40;
// Until a peer does that job again, it may be broken everywhere.
constexpr int repeats_counted = 2;
constexpr double chance_of_a_repeat = 0.35;
// On real fleets, a job often takes twice as long as the one before.
constexpr double plainly_slow = 2.2;
constexpr double chance_of_some_delay = 0.15;
constexpr double nearly_as_long = 0.8;
constexpr Duration about_the_same_time = 2h;

bool is_bad(const Trial* trial) { return trial->is_bad(); }

// A runner's row of bad results, while the others did well. Two unwell runners would otherwise vouch for each other.
void set_unwell_rows_aside(const Trials& trials, std::size_t shortest) {
  std::unordered_map<RunnerKey, std::vector<std::size_t>> open;
  std::vector<std::vector<std::size_t>> rows;
  const auto close = [&](std::vector<std::size_t>& row) {
    if (row.size() >= shortest) rows.push_back(std::move(row));
  };
  for (std::size_t n = 0; n < trials.size(); ++n) {
    if (!trials[n]->is_tested) continue;
    const RunnerKey runner = trials[n]->result->runner;
    if (trials[n]->is_bad()) open[runner].push_back(n);
    if (trials[n]->mark == Mark::good && open.contains(runner)) close(open.extract(runner).mapped());
  }
  for (auto& [_, row] : open) close(row);
  if (rows.empty()) return;
  std::vector<bool> is_in_a_row(trials.size());
  for (const auto& row : rows) {
    for (const std::size_t n : row) is_in_a_row[n] = true;
  }
  std::vector<Tally> so_far(1);
  for (std::size_t n = 0; n < trials.size(); ++n) {
    so_far.push_back(so_far.back());
    if (trials[n]->mark != Mark::none && !is_in_a_row[n]) so_far.back().add(trials[n]->is_bad());
  }
  for (const auto& row : rows) {
    const std::size_t jobs = so_far[row.back()].jobs - so_far[row.front()].jobs;
    const std::size_t bad = so_far[row.back()].bad - so_far[row.front()].bad;
    if (jobs < shortest - 1 || 5 * bad > jobs) continue;
    for (const std::size_t n : row) trials[n]->is_set_aside = true;
  }
}

// How it went on other runners, just before and just after.
Tally nearest_peers(const Trials& trials, std::size_t place, std::size_t each_way,
                    Duration within = about_the_same_time) {
  const Result& own = *trials[place]->result;
  Tally tally;
  for (const bool is_later : {false, true}) {
    const std::size_t steps = std::min(is_later ? trials.size() - place - 1 : place, most_steps_to_a_peer);
    const std::size_t enough = tally.jobs + each_way;
    for (std::size_t step = 1; step <= steps && tally.jobs < enough; ++step) {
      const Trial& other = *trials[is_later ? place + step : place - step];
      if (std::chrono::abs(other.result->ended - own.ended) > within) break;
      if (other.result->runner != own.runner && other.speaks_for_peers()) tally.add(other.is_bad());
    }
  }
  return tally;
}

// One bad result nearby is ordinary.
void allow_for(const Tally& peers, Trial& trial) {
  if (peers.bad < 2) return;
  trial.chance = std::max(trial.chance, static_cast<double>(peers.bad) / static_cast<double>(peers.jobs + 1));
}

// Its usual length is the median of a few passes, which may all have been quick by chance.
void allow_for_peers_as_slow(const Trials& kind, std::size_t place) {
  const Result& own = *kind[place]->result;
  Tally as_slow;
  const std::size_t end = std::min(place + most_steps_to_a_peer + 1, kind.size());
  for (std::size_t n = place - std::min(place, most_steps_to_a_peer); n < end; ++n) {
    const Result& other = *kind[n]->result;
    if (other.runner != own.runner && other.passed() && !kind[n]->is_set_aside)
      as_slow.add(other.length() >= nearly_as_long * own.length());
  }
  allow_for(as_slow, *kind[place]);
}

// One runner's part of a kind.
struct Share {
  Rate rate;
  std::size_t passes = 0;
  std::size_t peers_passes = 0;  // At its last bad one.
  int repeats = 0;
};

void allow_for_absent_peers(std::size_t peers_passes, Share& own, Trial& trial) {
  own.repeats = std::exchange(own.peers_passes, peers_passes) == peers_passes ? own.repeats + 1 : 0;
  if (own.repeats > 0) trial.chance = std::max(trial.chance, chance_of_a_repeat);
  if (peers_passes == 0 || own.repeats > repeats_counted) trial.chance = 1;
}

// Gives each bad one the chance that a sound runner would have done no better.
void weigh_against_peers(const Trials& kind, Sort sort) {
  Rate all(sort);
  std::unordered_map<RunnerKey, Share> runners;
  for (const Trial* trial : kind) {
    if (trial->is_bad() && trial->is_tested) runners.try_emplace(trial->result->runner, Share{Rate(sort)});
  }
  for (const Trial* trial : kind) {
    if (trial->is_set_aside) continue;
    all.add(*trial);
    if (Share* own = find_in(runners, trial->result->runner)) own->rate.add(*trial);
  }
  std::size_t passes = 0;
  for (std::size_t n = 0; n < kind.size(); ++n) {
    Trial& trial = *kind[n];
    const std::size_t is_good = trial.mark == Mark::good ? 1 : 0;
    passes += is_good;
    Share* own = find_in(runners, trial.result->runner);
    if (!own) continue;
    own->passes += is_good;
    if (!trial.is_bad()) continue;
    Rate peers = all;
    peers.add(own->rate, -1);
    trial.is_shared = nearest_peers(kind, n, 1).bad > 0;
    trial.chance = trial.is_shared ? 1 : peers.chance();
    // The job may have become flaky since.
    allow_for(nearest_peers(kind, n, 5, one_day / 2), trial);
    if (sort == Sort::slow) allow_for_peers_as_slow(kind, n);
    if (sort != Sort::machine) allow_for_absent_peers(passes - own->passes, *own, trial);
  }
}

// A bad change, or a bad hour, hits other kinds of job on other runners too.
void weigh_against_pool(const Trials& pool) {
  std::unordered_map<std::uint32_t, Trials> by_change;
  for (Trial* trial : pool) {
    if (trial->is_bad() && !trial->is_set_aside) by_change[trial->result->change].push_back(trial);
  }
  for (Trial* trial : pool) {
    if (!trial->is_bad() || !trial->is_tested) continue;
    const auto is_a_peers = [&](const Trial* other) {
      return other->result->runner != trial->result->runner &&
             std::chrono::abs(other->result->ended - trial->result->ended) <= about_the_same_time;
    };
    trial->is_shared = trial->is_shared || std::ranges::any_of(by_change[trial->result->change], is_a_peers);
    if (trial->is_shared) trial->chance = 1;
    allow_for(nearest_peers(pool, trial->place_in_pool, 3), *trial);
  }
}

// Where machines are shared or caches go cold, slow jobs come in spells. The other runners show how often one follows
// another.
void allow_for_slow_spells(const Table& table) {
  Rate all(Sort::slow);
  std::map<RunnerKey, Rate> by_runner;
  const auto each_marked = [](const Trials& own, auto visit) {
    int in_row = 0;
    for (Trial* trial : own) {
      if (trial->mark == Mark::none) continue;
      visit(*trial, in_row);
      in_row = trial->is_bad() ? in_row + 1 : 0;
    }
  };
  for (const auto& entry : table.runners) {
    each_marked(entry.second, [&](const Trial& trial, int in_row) {
      if (in_row != 1) return;
      all.add(trial);
      by_runner.try_emplace(entry.first, Sort::slow).first->second.add(trial);
    });
  }
  for (const auto& [runner, own] : by_runner) {
    Rate others = all;
    others.add(own, -1);
    each_marked(table.runners.at(runner), [&](Trial& trial, int in_row) {
      if (trial.is_bad() && trial.result->passed() &&
          to_seconds(trial.result->length()) < plainly_slow * to_seconds(trial.usual_length))
        trial.chance = std::max(trial.chance, chance_of_some_delay);
      if (in_row > 0) trial.chance = std::max(trial.chance, others.chance());
    });
  }
}

void weigh_for_runners(Table& table, Sort sort) {
  for (Trial& trial : std::views::join(table.of_each_kind)) {
    trial.chance = 1;
    trial.is_shared = trial.is_set_aside = false;
  }
  for (const auto& [_, pool] : table.pools) set_unwell_rows_aside(pool, shortest_row_in_a_pool);
  for (const Trials& kind : table.kinds) {
    if (std::ranges::none_of(kind, [](const Trial* trial) { return trial->is_bad() && trial->is_tested; })) continue;
    set_unwell_rows_aside(kind, shortest_row_of_a_kind);
    weigh_against_peers(kind, sort);
  }
  for (const auto& [_, pool] : table.pools) weigh_against_pool(pool);
  if (sort == Sort::slow) allow_for_slow_spells(table);
}

// Its faults in single kinds of job, as one. Those that are further along leave out the rest.
std::optional<Stretch> stretch_by_kinds(const Trials& own, Sort sort, const Rule& rule) {
  std::vector<Stretch> found;
  for (const Trials& kind : by_kind(own)) {
    if (std::ranges::count_if(kind, is_bad) < 2) continue;
    if (auto stretch = latest_stretch(kind, sort, rule)) found.push_back(std::move(*stretch));
  }
  const auto goes_on = [](const Stretch& stretch) { return stretch.is_shown && !stretch.is_over; };
  if (std::ranges::none_of(found, goes_on)) return best_of(std::move(found));
  Stretch joined{.sort = sort, .is_shown = true};
  for (const Stretch& each : found) {
    if (!goes_on(each)) continue;
    joined.bad.insert(joined.bad.end(), each.bad.begin(), each.bad.end());
    joined.evidence += each.evidence;
  }
  std::ranges::stable_sort(joined.bad, {}, [](const Trial& trial) { return trial.result->ended; });
  return joined;
}

using Stretches = std::map<RunnerKey, std::vector<Stretch>>;

void test_runners(Table& table, Sort sort, const Rule& rule, Stretches& found) {
  weigh_for_runners(table, sort);
  for (const auto& [runner, own] : table.runners) {
    if (std::ranges::count_if(own, [](const Trial* trial) { return trial->is_bad() && trial->chance < 1; }) < 2)
      continue;
    // By kinds first: where both say the same, only a pass of that kind ends it.
    if (auto stretch = stretch_by_kinds(own, sort, rule)) found[runner].push_back(std::move(*stretch));
    if (auto stretch = latest_stretch(own, sort, rule)) found[runner].push_back(std::move(*stretch));
  }
}

Trial& trial_of(Table& table, const Trial& copy) { return *table.pools.at(copy.result->pool)[copy.place_in_pool]; }

Fault fault_with_tallies(const Table& table, RunnerKey runner, const Stretch& stretch) {
  Fault fault = fault_of(stretch);
  std::set<const Kind*> kinds;
  for (const Trial& trial : stretch.bad) kinds.insert(trial.kind);
  fault.kinds = {kinds.size(), kinds.size()};
  const bool is_slow = stretch.sort == Sort::slow;
  for (const Trials& kind : table.kinds) {
    if (!kinds.contains(kind.front()->kind)) continue;
    for (const Trial* trial : kind) {
      const Result& result = *trial->result;
      const bool timed_out = result.outcome == Outcome::timed_out;
      if (!result.passed() && timed_out != is_slow) continue;
      if (result.runner != runner && !trial->is_a_runners_fault) fault.others.add(!result.passed());
      if (result.runner == runner && result.started >= fault.since) fault.own.add(!result.passed());
    }
  }
  if (is_slow) fault.own.bad = stretch.bad.size();
  return fault;
}

void keep_best(Table& table, Stretches found, std::optional<Fault> Faults::* place, Comparison& comparison) {
  std::map<RunnerKey, Stretch> best;
  for (auto& [runner, stretches] : found) {
    auto chosen = best_of(std::move(stretches));
    if (!chosen) continue;
    const Stretch& stretch = best[runner] = std::move(*chosen);
    for (const Trial& copy : stretch.bad) trial_of(table, copy).is_a_runners_fault |= stretch.is_shown;
  }
  for (const auto& [runner, stretch] : best)
    comparison.runners[runner].*place = fault_with_tallies(table, runner, stretch);
}

// One is proof enough, and says nothing of the runner's other failures.
std::optional<Fault> full_disk_of(const Trials& own) {
  Stretch stretch{.is_shown = true};
  for (const Trial* trial : own) {
    if (trial->result->outcome == Outcome::disk_full) {
      if (std::exchange(stretch.is_over, false)) stretch.bad.clear();
      stretch.bad.push_back(*trial);
    }
    stretch.is_over = stretch.is_over || trial->result->passed();
  }
  return stretch.bad.empty() ? std::nullopt : std::optional(fault_of(stretch));
}

}  // namespace

void compare_runners(Table& table, double odds, Comparison& comparison) {
  if (table.runners.empty()) return;
  Rule rule{.threshold =
                std::log(odds * static_cast<double>(std::max(table.runners.size(), fewest_runners_allowed_for)))};
  Stretches failing;
  for (const Sort sort : {Sort::machine, Sort::unexplained, Sort::any_failure}) {
    if (mark_failures(table, sort)) test_runners(table, sort, rule, failing);
  }
  keep_best(table, std::move(failing), &Faults::failing, comparison);

  Stretches slow;
  rule.fewest_passes = passes_that_end_slowness;
  rule.spoils_nearly_all = true;
  mark_slow_for_runners(table);
  test_runners(table, Sort::slow, rule, slow);
  keep_best(table, std::move(slow), &Faults::slow, comparison);

  for (const auto& [runner, own] : table.runners) {
    if (auto fault = full_disk_of(own)) comparison.runners[runner].full_disk = std::move(fault);
  }
}

}  // namespace runnerwatch::compare
