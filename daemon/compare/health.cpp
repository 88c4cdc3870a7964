#include "compare/health.h"

#include <ranges>
#include <unordered_map>

#include "compare/subjects.h"

namespace runnerwatch::compare {
namespace {

constexpr std::size_t passes_timed = 10;

template <typename Takes>
Side side_of(const Kind& kind, Takes takes) {
  Side side;
  std::vector<Duration> lengths;
  for (const Result& result : kind.results | std::views::reverse) {
    if (!takes(result)) continue;
    side.results.add(!result.passed());
    if (result.passed() && lengths.size() < passes_timed) lengths.push_back(result.length());
  }
  side.length = median_of(std::move(lengths));
  return side;
}

// In jobs: those that failed beyond the others' share, and the time that it lost.
double excess_of(const KindBeside& kind) {
  const auto& [jobs, bad] = kind.others.results;
  const auto own = static_cast<double>(kind.own.results.jobs);
  const double expected = jobs == 0 ? 0 : own * static_cast<double>(bad) / static_cast<double>(jobs);
  const bool is_timed = kind.own.length > 0s && kind.others.length > 0s;
  const double lag = is_timed ? 1 - to_seconds(kind.others.length) / to_seconds(kind.own.length) : 0;
  return std::max(static_cast<double>(kind.own.results.bad) - expected, 0.0) + own * std::max(lag - 0.1, 0.0);
}

template <typename IsOwn, typename IsOther>
std::vector<KindBeside> kinds_beside(const Results& results, IsOwn is_own, IsOther is_other) {
  std::vector<KindBeside> found;
  for (const auto& [_, kind] : results.kinds()) {
    if (std::ranges::any_of(kind.results, is_own))
      found.push_back({&kind, side_of(kind, is_own), side_of(kind, is_other)});
  }
  std::ranges::stable_sort(found, std::greater{},
                           [](const KindBeside& kind) { return std::pair(excess_of(kind), kind.own.results.jobs); });
  return found;
}

void add_lengths(const Trials& own, Health& health) {
  for (const Trial* trial : own | std::views::reverse) {
    if (!trial->result->passed() || trial->usual_length == 0s) continue;
    health.length += std::max<Duration>(trial->result->length(), 1s);
    health.peers_length += trial->usual_length;
    if (++health.timed == passes_timed) break;
  }
  if (health.timed == 0) return;
  health.length /= static_cast<std::int64_t>(health.timed);
  health.peers_length /= static_cast<std::int64_t>(health.timed);
}

}  // namespace

void add_health(const Table& table, Comparison& comparison) {
  std::unordered_map<RunnerKey, std::size_t> compared;
  for (const Trials& kind : table.kinds) {
    Tally all;
    std::unordered_map<RunnerKey, Tally> by_runner;
    for (const Trial* trial : kind) {
      all.add(!trial->result->passed());
      if (trial->is_tested) by_runner[trial->result->runner].add(!trial->result->passed());
    }
    for (const auto& [runner, own] : by_runner) {
      Health& health = comparison.health[runner];
      const Tally peers{all.jobs - own.jobs, all.bad - own.bad};
      health.own = {health.own.jobs + own.jobs, health.own.bad + own.bad};
      health.peers = {health.peers.jobs + peers.jobs, health.peers.bad + peers.bad};
      if (peers.jobs == 0) continue;
      health.peers_failure_rate += static_cast<double>(own.jobs * peers.bad) / static_cast<double>(peers.jobs);
      compared[runner] += own.jobs;
    }
  }
  for (auto& [runner, health] : comparison.health) {
    health.peers_failure_rate /= static_cast<double>(std::max<std::size_t>(compared[runner], 1));
    add_lengths(table.runners.at(runner), health);
  }
}

std::vector<KindBeside> kinds_of_runner(const Results& results, RunnerKey runner) {
  return kinds_beside(
      results, [&](const Result& result) { return result.runner == runner; },
      [&](const Result& result) { return result.runner != runner; });
}

std::vector<KindBeside> kinds_of_pool(const Results& results, PoolKey pool, Time since) {
  return kinds_beside(
      results, [&](const Result& result) { return result.pool == pool && result.started >= since; },
      [&](const Result& result) { return result.pool == pool && result.started < since; });
}

}  // namespace runnerwatch::compare
