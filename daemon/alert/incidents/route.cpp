#include "alert/incidents/route.h"

#include "text/team_view.h"
#include "base/collections.h"
#include "base/text.h"

namespace runnerwatch::alert {

std::vector<std::string> pools_of(const detect::Finding& finding) {
  return finding.pool.empty() ? finding.pools : std::vector{finding.pool};
}

bool Route::takes(const detect::Finding& finding) const {
  const auto is_wanted_pool = [&](const std::string& pool) { return matches_any(pools, pool); };
  return finding.severity >= min_severity && (kinds.empty() || holds(kinds, finding.key.kind)) &&
         (causes.empty() || holds(causes, finding.cause)) &&
         (scopes.empty() || matches_any(scopes, finding.key.scope)) &&
         (pools.empty() || std::ranges::any_of(pools_of(finding), is_wanted_pool)) &&
         (repos.empty() || affects(finding, repos));
}

}  // namespace runnerwatch::alert
