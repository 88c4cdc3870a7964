#include "fleet/policy.h"

#include "base/collections.h"
#include "base/text.h"

namespace runnerwatch::fleet {

bool Thresholds::raises(std::string_view kind) const { return !holds(disable, kind); }

bool Thresholds::ignores(const Labels& labels) const {
  return std::ranges::any_of(ignore_labels, [&](const std::string& glob) {
    return std::ranges::any_of(labels.names(), [&](const std::string& label) { return matches_glob(glob, label); });
  });
}

bool PoolRule::is_off(Time time) const {
  return std::ranges::any_of(off_hours, [&](const OffHours& hours) { return hours.covers(time); });
}

std::vector<std::string> Policy::watched() const {
  std::vector<std::string> all = orgs;
  all.insert(all.end(), repos.begin(), repos.end());
  return all;
}

bool Policy::applies(const PoolRule& rule, const std::string& scope) const {
  if (rule.scope.empty() || rule.scope == scope) return true;
  // A watched repository's jobs are in its own scope, and the runners that it shares are in its organisation's.
  return rule.scope == owner_of(scope) || (owner_of(rule.scope) == scope && !holds(orgs, scope));
}

const PoolRule* Policy::rule_of(const ScopedName& pool) const {
  const auto found = std::ranges::find_if(
      pools, [&](const PoolRule& rule) { return rule.name == pool.name && applies(rule, pool.scope); });
  return found == pools.end() ? nullptr : &*found;
}

const Thresholds& Policy::thresholds(const ScopedName& pool) const {
  const PoolRule* rule = rule_of(pool);
  return rule ? rule->detect : detect;
}

Duration Policy::shortest(Duration Thresholds::* key) const {
  Duration least = detect.*key;
  for (const PoolRule& rule : pools) least = std::min(least, rule.detect.*key);
  return least;
}

Duration Policy::longest(Duration Thresholds::* key) const {
  Duration most = detect.*key;
  for (const PoolRule& rule : pools) most = std::max(most, rule.detect.*key);
  return most;
}

std::string owner_of(const std::string& name) { return lower(name.substr(0, name.find('/'))); }

}  // namespace runnerwatch::fleet
