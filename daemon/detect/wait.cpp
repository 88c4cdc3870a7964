#include "detect/wait.h"

namespace runnerwatch::detect {

Wait gather(const fleet::Overview& overview, const fleet::Job& job) {
  const fleet::Fleet& fleet = overview.fleet;
  const fleet::Repo& repo = fleet.repo_of(job);
  const auto* history = find_in(fleet.queues, {repo.scope, fleet::runs_on(job)});
  Wait wait{overview, job, repo, fleet.thresholds(job), history, fleet.lists_serving(repo)};
  wait.pools = fleet::pools_serving(fleet, repo.scope, job.labels);
  if (job.labels.empty()) return wait;
  for (const auto& [name, drain] : fleet.drains) {
    if (drain.offered.covers(job.labels) && fleet.list_holding(repo, name) && fleet.drain_of(name, repo))
      wait.drained.push_back(name);
  }
  wait.matching = those(overview.runners_with(job.labels), [&](const fleet::RunnerView& view) {
    // Another run's machine matters only as a sign of how full the pool is.
    return holds(wait.lists, view.list) &&
           (view.state == fleet::RunnerState::busy || !fleet::is_made_for_another_run(*view.runner, job));
  });
  wait.allowed = those(wait.matching, [&](const fleet::RunnerView& view) {
    return !fleet::denial(fleet, *view.list, *view.runner, job);
  });
  wait.usable = those(wait.allowed,
                      [&](const fleet::RunnerView& view) { return !passed_cutoff(overview, view.runner->version); });
  return wait;
}

bool awaits_a_list(const Wait& wait) {
  const fleet::Fleet& fleet = wait.overview.fleet;
  if (!fleet.lists.contains(wait.repo.own_list) && fleet.policy.reads_own_runners(wait.repo.scope) != false)
    return true;
  if (!wait.matching.empty() && !fleet::groups_were_tried(fleet, wait.repo.org_list, wait.must_decide)) return true;
  return std::ranges::any_of(wait.lists, [&](const fleet::RunnerList* list) {
    return !list->health.tried() || (!wait.overview.visibility.is_fresh(*list) && !list->runners.empty() &&
                                     !wait.overview.visibility.is_unreadable(*list));
  });
}

}  // namespace runnerwatch::detect
