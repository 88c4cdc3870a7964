#include <fmt/format.h>

#include "base/collections.h"
#include "base/text.h"
#include "detect/describe.h"
#include "detect/detector.h"

namespace runnerwatch::detect {

std::optional<Ending> ending_if_unwatched(const fleet::Fleet& fleet, const Finding& last) {
  const auto unwatched = [](std::string_view change) {
    return Ending{Resolution::unwatched, fmt::format("{}, so nothing shows whether this is mended.", change)};
  };
  const auto& [kind, scope, _] = last.key;
  const fleet::ScopedName pool{scope, last.pool};
  const fleet::Thresholds& thresholds = fleet.policy.thresholds(pool);
  if (kind == "credential_expiring" && !fleet.credentials.contains(last.key.subject))
    return unwatched("The credential " + last.key.subject + " is no longer used");
  // The organisation of a watched repository has runners, but no jobs and no sight of its own.
  const bool is_of_runners = last.runs_on().empty() && !kind.starts_with("monitor_");
  if (kind != "github_degraded" && !(is_of_runners ? fleet.knows_scope(scope) : fleet.scopes.contains(scope)))
    return unwatched(scope + " is no longer watched");
  if (!detector_of(kind) || !thresholds.raises(kind)) return unwatched(kind + " is now disabled");
  if (!last.runs_on().empty() && thresholds.ignores(fleet::Labels::parse(last.runs_on())))
    return unwatched(fmt::format("Jobs for {} are now ignored", short_name(last.runs_on())));
  const fleet::PoolRule* rule = fleet.policy.rule_of(pool);
  if (kind == "pool_degraded" && (!rule || rule->min_online == 0))
    return unwatched(pool_in_words(last) + " no longer has a min_online");
  if (last.churns() || last.pool.empty() || last.runners.empty() || fleet.pools.contains(pool)) return std::nullopt;
  for (const auto& [owner, list] : fleet.lists) {
    if (const fleet::Runner* runner = find_in(list.runners, last.runners.front().name); runner && list.scope == scope)
      return Ending{Resolution::unwatched,
                    "Its runners are now watched as the pool " + pool_in_words(fleet, {scope, runner->pool}) + "."};
  }
  return std::nullopt;
}

}  // namespace runnerwatch::detect
