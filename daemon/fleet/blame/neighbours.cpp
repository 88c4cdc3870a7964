#include "fleet/blame/neighbours.h"

#include "fleet/blame/results.h"

namespace runnerwatch::fleet {
namespace {

void add_results(const Run& run, const Policy& policy, compare::Results& results) {
  for (auto [_, job] : run.jobs) {
    const auto traits = traits_of(run, job, policy);
    // A re-run repeats the jobs that it keeps, with their old times.
    if (!traits || (job.attempt > 1 && *job.started < job.created)) continue;
    // No list of runners has been read to say which labels are one pool's.
    job.pool = {"", job.labels.joined()};
    results.add(job.kind, run.repo, job.name, result_of(job, *traits));
  }
}

}  // namespace

std::optional<Neighbours> neighbours_in(const GatheredRuns& gathered, const Policy& policy) {
  const auto has_failed = [](const auto& entry) { return did_not_succeed(entry.second); };
  const auto has_a_failure = [&](const auto& entry) { return std::ranges::any_of(entry.second.jobs, has_failed); };
  if (gathered.neighbours.empty() || std::ranges::none_of(gathered.runs, has_a_failure)) return std::nullopt;
  Neighbours neighbours;
  for (const auto* group : {&gathered.runs, &gathered.neighbours}) {
    for (const auto& [_, run] : *group) add_results(run, policy, neighbours.results);
  }
  const compare::Comparison comparison = compare::compare(neighbours.results, long_ago, policy.tuning.odds);
  const auto cover = [&](const std::optional<compare::Fault>& fault, std::string_view kind) {
    if (!fault || !fault->is_shown) return;
    for (const compare::BadJob& job : fault->to_blame_for) neighbours.covered_by[job.id] = kind;
  };
  for (const auto& [_, faults] : comparison.pools) cover(faults.failing, "pool_failing");
  for (const auto& [_, faults] : comparison.runners) {
    cover(faults.failing, "runner_failing");
    cover(faults.slow, "runner_slow");
  }
  return neighbours;
}

}  // namespace runnerwatch::fleet
