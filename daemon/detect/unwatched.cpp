#include "base/collections.h"
#include "detect/detector.h"
#include "fleet/facts/pools.h"

namespace runnerwatch::detect {

std::optional<Ending> ending_if_unwatched(const fleet::Fleet& fleet, const Finding& last) {
  using enum Ending::Why;
  const auto unwatched = [](Ending::Why why) { return Ending{Resolution::unwatched, why}; };
  const auto& [kind, scope, _] = last.key;
  const fleet::ScopedName pool{scope, last.pool};
  const fleet::Thresholds& thresholds = fleet.policy.thresholds(pool);
  if (kind == "credential_expiring" && !fleet.credentials.contains(last.key.subject))
    return unwatched(credential_unused);
  // The organisation of a watched repository has runners, but no jobs and no sight of its own.
  const bool is_of_runners = !last.is_of_a_queue() && !kind.starts_with("monitor_");
  if (!last.is_githubs_outage() && !(is_of_runners ? fleet.knows_scope(scope) : fleet.scopes.contains(scope)))
    return unwatched(scope_unwatched);
  if (!detector_of(kind) || !thresholds.raises(kind)) return unwatched(kind_disabled);
  if (last.is_of_a_queue() && thresholds.ignores(fleet::Labels::parse(last.runs_on())))
    return unwatched(labels_ignored);
  const fleet::PoolRule* rule = fleet.policy.rule_of(pool);
  if (kind == "pool_degraded" && (!rule || rule->min_online == 0)) return unwatched(no_min_online);
  if (last.churns() || last.pool.empty() || last.runners.empty() || fleet.pools.contains(pool)) return std::nullopt;
  for (const auto& [owner, list] : fleet.lists) {
    if (const fleet::Runner* runner = find_in(list.runners, last.runners.front().name); runner && list.scope == scope)
      return Ending{Resolution::unwatched, other_pool, {fleet::title_of(fleet, {scope, runner->pool})}};
  }
  return std::nullopt;
}

}  // namespace runnerwatch::detect
