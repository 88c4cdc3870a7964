#include "fleet/facts/policy.h"

#include <cctz/time_zone.h>

#include "base/collections.h"
#include "base/text.h"

namespace runnerwatch::fleet {

bool OffHours::covers(Time time) const {
  cctz::time_zone zone;
  cctz::load_time_zone(timezone, &zone);  // From the library's cache, since the configuration has loaded it.
  const cctz::civil_second local = cctz::convert(time, zone);
  const cctz::civil_day day(local);
  const std::chrono::seconds clock{local - cctz::civil_second(day)};
  const auto begins_on = [&](cctz::civil_day each) {
    return days.test(static_cast<std::size_t>(cctz::get_weekday(each)));
  };
  if (from < to) return begins_on(day) && clock >= from && clock < to;
  return (begins_on(day) && clock >= from) || (begins_on(day - 1) && clock < to);
}

bool is_time_zone(const std::string& name) {
  cctz::time_zone zone;
  return cctz::load_time_zone(name, &zone);
}

bool Thresholds::raises(std::string_view kind) const { return !holds(disable, kind); }

bool Thresholds::ignores(const Labels& labels) const {
  return std::ranges::any_of(ignore_labels, [&](const std::string& glob) {
    return std::ranges::any_of(labels.names(), [&](const std::string& label) { return matches_glob(glob, label); });
  });
}

bool PoolRule::is_off(Time time) const {
  return std::ranges::any_of(off_hours, [&](const OffHours& hours) { return hours.covers(time); });
}

bool RepoRule::takes(const std::string& full_name) const {
  const auto is_named_by = [&](const std::vector<std::string>& globs) {
    return std::ranges::any_of(globs, [&](const std::string& glob) {
      return matches_glob(glob, contains(glob, "/") ? full_name : full_name.substr(full_name.find('/') + 1));
    });
  };
  return (include.empty() || is_named_by(include)) && !is_named_by(exclude);
}

std::vector<std::string> Policy::watched() const {
  std::vector<std::string> all;
  for (const auto* names : {&orgs, &users, &enterprises, &repos}) all.insert(all.end(), names->begin(), names->end());
  return all;
}

bool Policy::watches_account(const std::string& name) const { return holds(orgs, name) || holds(users, name); }

std::optional<bool> Policy::reads_own_runners(const std::string& scope) const {
  const RepoRule* rule = find_in(repo_rules, scope);
  return rule ? rule->own_runners : std::nullopt;
}

bool Policy::applies(const PoolRule& rule, const std::string& scope) const {
  if (rule.scope.empty() || rule.scope == scope) return true;
  // The jobs that an enterprise's runners serve are in other scopes.
  if (is_enterprise(rule.scope)) return !is_enterprise(scope) && !holds(users, scope) && holds(enterprises, rule.scope);
  // A watched repository's jobs are in its own scope, and the runners that it shares are in its organisation's.
  return rule.scope == owner_of(scope) || (owner_of(rule.scope) == scope && !watches_account(scope));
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

// GitHub lets no account be called "enterprises".
bool is_enterprise(const std::string& name) { return name.starts_with("enterprises/"); }

bool is_repository(const std::string& name) { return contains(name, "/") && !is_enterprise(name); }

std::string owner_of(const std::string& name) {
  return is_enterprise(name) ? name : lower(name.substr(0, name.find('/')));
}

bool watches_repo(const Policy& policy, const std::string& scope, const std::string& full_name) {
  const RepoRule* rule = find_in(policy.repo_rules, scope);
  return !rule || rule->takes(full_name) || holds(policy.repos, lower(full_name));
}

}  // namespace runnerwatch::fleet
