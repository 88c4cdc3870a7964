#include <algorithm>
#include <set>

#include "judge/peers.h"

namespace runnerwatch::judge {

namespace {

// Whether the nearest such job on another runner passed.
bool others_pass(const Outcomes& pool, const Outcome& failure) {
  using enum Outcome::Result;
  const Outcome* nearest = nullptr;
  const auto distance = [&](const Outcome& other) { return std::chrono::abs(other.started - failure.started); };
  for (const Outcome& other : pool) {
    const bool has_ended = other.result == passed || other.result == failed;
    if (other.kind != failure.kind || other.runner == failure.runner || !has_ended) continue;
    if (!nearest || distance(other) < distance(*nearest)) nearest = &other;
  }
  return nearest && nearest->result == passed;
}

}  // namespace

// One bad change fails jobs of several kinds too, but in few runs, and on other runners as well.
bool StreakRule::holds_for(const RowOfFailures& row) const {
  std::set<std::uint64_t> kinds;
  std::set<std::int64_t> runs;
  for (const RowOfFailures::Failure& failure : row.that_others_pass) {
    kinds.insert(failure.kind);
    runs.insert(failure.run);
  }
  // A runner that fails fast swallows whole runs, so at a quiet hour even a long row has few.
  const std::size_t needed = variety - (row.length >= 2 * failures ? 1 : 0);
  return row.that_others_pass.size() >= failures && std::min(kinds.size(), runs.size()) >= needed;
}

RowOfFailures row_around(const Outcomes& pool, const Outcome& job) {
  using enum Outcome::Result;
  Time from = long_ago;
  Time until = never;
  for (const Outcome& each : pool) {
    if (each.runner != job.runner || each.result != passed) continue;
    if (each.started < job.started) from = std::max(from, each.started);
    if (each.started > job.started) until = std::min(until, each.started);
  }
  RowOfFailures row;
  for (const Outcome& each : pool) {
    const bool is_in_row = each.runner == job.runner && each.started >= from && each.started <= until;
    if (!is_in_row || each.result != failed) continue;
    ++row.length;
    if (others_pass(pool, each)) row.that_others_pass.push_back({each.kind, each.run});
  }
  return row;
}

}  // namespace runnerwatch::judge
