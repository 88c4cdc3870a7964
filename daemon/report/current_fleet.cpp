#include "report/current_fleet.h"

#include <boost/json/value.hpp>

namespace runnerwatch::report {
namespace {

constexpr std::size_t most_dead_runners = 1000;

boost::json::array dead_runners_in(const fleet::Overview& overview) {
  std::multimap<Time, const fleet::RunnerView*> dead;
  for (const auto& [_, pool] : overview.pools) {
    for (const fleet::RunnerView& view : pool.runners) {
      if (view.runner->is_dead_for_days(overview.now)) dead.emplace(view.runner->presence.offline_since, &view);
    }
  }
  boost::json::array rows;
  for (const auto& [since, view] : dead) {
    if (rows.size() == most_dead_runners) break;
    rows.push_back(
        boost::json::object{{"name", view->runner->name},
                            {"scope", view->list->scope},
                            {"pool", view->runner->pool},
                            {"pool_title", fleet::title_of(overview.fleet, {view->list->scope, view->runner->pool})},
                            {"offline_since", iso_time(since)},
                            {"ever_seen_online", view->runner->presence.ever_online}});
  }
  return rows;
}

}  // namespace

Progress::Progress(const fleet::Fleet& fleet, Time moment, Duration keep_history)
    : now(moment),
      kept_since(now - keep_history),
      scopes(fleet::fillings(fleet)),
      backlog(fleet::backlog_of(fleet, now)) {
  for (const auto& [name, _] : fleet.scopes) scopes.try_emplace(name);
}

CurrentFleet::CurrentFleet(const fleet::Overview& overview, Time from, Duration keep_history)
    : Progress(overview.fleet, overview.now, keep_history),
      fleet(fleet::copy_for_blaming(overview.fleet)),
      dead_runners(dead_runners_in(overview)) {
  fleet.pools = overview.fleet.pools;
  fleet.pools_by_label = overview.fleet.pools_by_label;
  fleet.scale_sets = overview.fleet.scale_sets;
  for (const auto& [name, org] : overview.fleet.orgs)
    fleet.orgs[name].one_off_labels = {.forms = org.one_off_labels.forms, .lasting = org.one_off_labels.lasting};
  sizes = fleet::sized_pools(overview.fleet, std::max(from, kept_since), now);
  for (const auto& [name, pool] : overview.fleet.pools)
    pools[name] = {pool.is_autoscaled(), fleet::names_of_its_queues(overview.fleet, name)};
}

std::optional<double> CurrentFleet::price_of(const fleet::ScopedName& pool) const {
  const fleet::PoolRule* rule = fleet.policy.rule_of(pool);
  // Jobs from before a pool was named are under its labels.
  if (!rule) rule = fleet::rule_for(fleet.policy, pool.scope, fleet::Labels::parse(pool.name), "");
  return rule ? rule->cost_per_hour : std::nullopt;
}

bool CurrentFleet::is_always_on(const fleet::ScopedName& pool) const {
  const fleet::PoolRule* rule = fleet.policy.rule_of(pool);
  const Pool* known = find_in(pools, pool);
  return known && !known->is_autoscaled && (!rule || rule->off_hours.empty());
}

}  // namespace runnerwatch::report
