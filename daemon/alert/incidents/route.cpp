#include "alert/incidents/route.h"

namespace runnerwatch::alert {

namespace {

// It has interrupted a job of theirs, or made one overdue. A repository's own runners are its concern anyway.
bool affects(const detect::Finding& finding, const std::vector<std::string>& repos) {
  const auto is_interrupted = [&](const detect::JobRef& job) {
    return !job.runner.empty() && matches_any(repos, job.repo);
  };
  const auto is_overdue = [&](const detect::Waiting& each) { return each.overdue && matches_any(repos, each.repo); };
  return std::ranges::any_of(finding.jobs, is_interrupted) || std::ranges::any_of(finding.waiting, is_overdue) ||
         (fleet::is_repository(finding.key.scope) && matches_any(repos, finding.key.scope));
}

}  // namespace

std::vector<std::string> pools_of(const detect::Finding& finding) {
  return finding.pool.empty() ? finding.pools : std::vector{finding.pool};
}

bool Route::takes(const detect::Finding& finding) const {
  const auto is_wanted_pool = [&](const std::string& pool) { return matches_any(pools, pool); };
  const auto is_wanted_owner = [&](const std::string& owner) { return matches_any(owners, owner); };
  return finding.severity >= min_severity && (kinds.empty() || holds(kinds, finding.key.kind)) &&
         (causes.empty() || holds(causes, finding.cause)) &&
         (scopes.empty() || matches_any(scopes, finding.key.scope)) &&
         (pools.empty() || std::ranges::any_of(pools_of(finding), is_wanted_pool)) &&
         (owners.empty() || std::ranges::any_of(finding.owners, is_wanted_owner)) &&
         (repos.empty() || affects(finding, repos));
}

}  // namespace runnerwatch::alert
