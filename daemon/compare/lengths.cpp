#include <cmath>
#include <unordered_map>

#include "base/collections.h"
#include "compare/subjects.h"

namespace runnerwatch::compare {
namespace {

constexpr std::size_t passes_of_peers = 7;
constexpr std::size_t most_looked_back = 40;
constexpr std::size_t passes_of_its_own_past = 5;
// One quick run would make the next few look slow.
constexpr std::size_t fewest_passes_of_peers = 3;
constexpr std::size_t fewest_of_its_own_past = 2;
constexpr double slow_runner = 1.5;
constexpr Duration least_delay = 1min;

constexpr std::size_t fewest_earlier_passes = 5;
constexpr std::size_t most_earlier_passes = 40;
constexpr double slow_pool = 1.25;
constexpr Duration least_delay_in_a_pool = 20s;

// How a runner first did one kind of job.
struct OwnPast {
  std::vector<double> seconds;
  std::vector<double> paces;
};

Mark mark_of_pace(const Trial& trial, OwnPast& past) {
  const Duration length = trial.result->length();
  const double pace = to_seconds(length) / to_seconds(trial.usual_length);
  const bool lags = pace > slow_runner && length - trial.usual_length >= least_delay;
  if (trial.result->outcome == Outcome::timed_out) return lags ? Mark::bad : Mark::none;
  if (!trial.result->passed()) return Mark::none;
  if (trial.peers_timed < fewest_passes_of_peers) return lags ? Mark::none : Mark::good;
  const bool has_a_past = past.paces.size() >= fewest_of_its_own_past;
  if (has_a_past && lags && pace > slow_runner * median_of(past.paces) &&
      to_seconds(length) > slow_runner * median_of(past.seconds))
    return Mark::bad;
  if (past.paces.size() < passes_of_its_own_past) {
    past.seconds.push_back(to_seconds(length));
    past.paces.push_back(pace);
  }
  return has_a_past || !lags ? Mark::good : Mark::none;
}

// It must not become its own measure. The odd slow job must, or they would all be news.
bool is_in_a_slow_spell(const Trials& passes, std::size_t place) {
  const bool may_go_on = place + 1 == passes.size() || passes[place + 1]->mark != Mark::good;
  return passes[place]->is_bad() && (may_go_on || passes[place - 1]->is_bad());
}

// `earlier` is sorted, in seconds at the usual pace.
void mark_by_earlier(Trial& trial, const std::vector<double>& earlier, double pace) {
  const Result& result = *trial.result;
  if ((!result.passed() && result.outcome != Outcome::timed_out) || trial.is_a_runners_fault) return;
  const double usual = earlier[earlier.size() / 2];
  const double limit = std::max(slow_pool * usual, earlier[earlier.size() * 9 / 10]);
  trial.usual_length = std::llround(usual * pace) * 1s;
  // So short a job can't show it.
  if (to_seconds(least_delay_in_a_pool) > (slow_pool - 1) * usual) return;
  trial.mark = to_seconds(result.length()) > limit * pace ? Mark::bad : Mark::good;
}

void mark_kind_in_pool(const Trials& trials, const Paces& paces) {
  const auto pace_of = [&](const Trial& trial) {
    const double* known = trial.is_tested ? find_in(paces, trial.result->runner) : nullptr;
    return known ? *known : 1;
  };
  const Trials passes =
      those(trials, [](const Trial& each) { return each.result->passed() && !each.is_a_runners_fault; });
  for (Trial* trial : trials) trial->mark = Mark::none;
  std::vector<double> earlier;  // Sorted.
  std::size_t taken = 0;
  for (Trial* trial : trials) {
    for (; taken < passes.size() && earlier.size() < most_earlier_passes; ++taken) {
      const Trial& next = *passes[taken];
      // Only the one after a slow job shows whether a spell has begun.
      const Trial* last_needed = next.is_bad() && taken + 1 < passes.size() ? passes[taken + 1] : &next;
      if (last_needed >= trial || next.result->ended > trial->result->started) break;
      if (is_in_a_slow_spell(passes, taken)) continue;
      const double seconds = to_seconds(next.result->length()) / pace_of(next);
      earlier.insert(std::ranges::upper_bound(earlier, seconds), seconds);
    }
    if (earlier.size() >= fewest_earlier_passes) mark_by_earlier(*trial, earlier, pace_of(*trial));
  }
}

}  // namespace

void time_peers(Table& table) {
  std::vector<Duration> lengths;
  for (const Trials& trials : table.kinds) {
    for (std::size_t n = 0; n < trials.size(); ++n) {
      if (!trials[n]->is_tested) continue;
      lengths.clear();
      for (std::size_t back = 1; back <= std::min(n, most_looked_back) && lengths.size() < passes_of_peers; ++back) {
        const Result& other = *trials[n - back]->result;
        if (other.passed() && other.runner != trials[n]->result->runner) lengths.push_back(other.length());
      }
      trials[n]->peers_timed = static_cast<std::uint32_t>(lengths.size());
      if (!lengths.empty()) trials[n]->usual_length = std::max<Duration>(median_of(lengths), 1s);
    }
  }
}

Paces usual_paces(const Table& table) {
  Paces paces;
  for (const auto& [runner, own] : table.runners) {
    std::vector<double> each;
    for (const Trial* trial : own) {
      if (trial->result->passed() && trial->usual_length > 0s && !trial->is_a_runners_fault)
        each.push_back(to_seconds(std::max<Duration>(trial->result->length(), 1s)) / to_seconds(trial->usual_length));
    }
    if (each.size() >= passes_of_its_own_past) paces.emplace_hint(paces.end(), runner, median_of(std::move(each)));
  }
  return paces;
}

void mark_slow_for_runners(Table& table) {
  for (const Trials& trials : table.kinds) {
    std::unordered_map<RunnerKey, OwnPast> pasts;
    for (Trial* trial : trials) {
      if (trial->usual_length > 0s) {
        trial->mark = mark_of_pace(*trial, pasts[trial->result->runner]);
      } else {
        trial->mark = trial->result->passed() ? Mark::good : Mark::none;
      }
    }
  }
}

void mark_slow_for_pool(const std::vector<Trials>& kinds, const Paces& paces) {
  for (const Trials& trials : kinds) mark_kind_in_pool(trials, paces);
}

}  // namespace runnerwatch::compare
