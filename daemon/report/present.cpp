#include "report/present.h"

#include <boost/json/value.hpp>

#include "base/collections.h"
#include "base/text.h"

namespace runnerwatch::report {
namespace {

// Longer than a weekend for which a machine is switched off.
constexpr Duration dead_after = 3 * one_day;
constexpr std::size_t most_dead_runners = 1000;

boost::json::array dead_runners_in(const fleet::Survey& survey) {
  std::multimap<Time, const fleet::RunnerView*> dead;
  for (const auto& [_, pool] : survey.pools) {
    for (const fleet::RunnerView& view : pool.runners) {
      const Time since = view.runner->presence.offline_since;
      if (view.runner->offline() && since <= survey.now - dead_after) dead.emplace(since, &view);
    }
  }
  boost::json::array rows;
  for (const auto& [since, view] : dead) {
    if (rows.size() == most_dead_runners) break;
    rows.push_back(boost::json::object{{"name", view->runner->name},
                                       {"scope", view->list->scope},
                                       {"pool", view->runner->pool},
                                       {"offline_since", iso_time(since)},
                                       {"ever_seen_online", view->runner->presence.ever_online}});
  }
  return rows;
}

}  // namespace

Present::Present(const fleet::Survey& survey)
    : now(survey.now),
      policy(survey.fleet.policy),
      scopes(fleet::fillings(survey.fleet)),
      dead_runners(dead_runners_in(survey)) {
  for (const auto& [name, pool] : survey.fleet.pools)
    pools[name] = {pool.is_autoscaled(), fleet::names_of_its_queues(survey.fleet, name)};
  for (const auto& [name, _] : survey.fleet.scopes) scopes.try_emplace(name);
}

std::optional<double> Present::price_of(const fleet::ScopedName& pool) const {
  if (const fleet::PoolRule* rule = policy.rule_of(pool)) return rule->cost_per_hour;
  // Jobs from before a pool was named are under its labels.
  const fleet::Labels labels(split(pool.name, ','));
  const auto rule = std::ranges::find_if(policy.pools, [&](const fleet::PoolRule& each) {
    return policy.applies(each, pool.scope) && each.runners.empty() && labels.covers(each.labels);
  });
  return rule == policy.pools.end() ? std::nullopt : rule->cost_per_hour;
}

bool Present::is_always_on(const fleet::ScopedName& pool) const {
  const fleet::PoolRule* rule = policy.rule_of(pool);
  const Pool* known = find_in(pools, pool);
  return known && !known->is_autoscaled && (!rule || rule->off_hours.empty());
}

}  // namespace runnerwatch::report
