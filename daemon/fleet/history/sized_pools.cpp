#include "fleet/history/sized_pools.h"

#include "fleet/facts/fleet.h"

namespace runnerwatch::fleet {
namespace {

sizing::Stretches off_hours_between(const PoolRule& rule, Time from, Time to) {
  constexpr Duration step = 5min;
  sizing::Stretches stretches;
  for (Time at = from - from.time_since_epoch() % step; at < to && !rule.off_hours.empty(); at += step) {
    if (!rule.is_off(at)) continue;
    if (stretches.empty() || stretches.back().second != at) stretches.emplace_back(at, at);
    stretches.back().second += step;
  }
  return stretches;
}

SizedPool without_static_runners(const Fleet& fleet, const PoolEntry& entry, Time from, Time now) {
  const auto& [name, pool] = entry;
  const PoolRule* rule = fleet.policy.rule_of(name);
  return {
      {.title = title_of(fleet, name),
       .labels = pool.offers.empty() ? name.name : pool.offers.back().joined(),
       .runners = pool.is_autoscaled() ? static_cast<std::int64_t>(usual_peak(fleet.baselines.loads, name, now)) : 0,
       .min_online = rule ? static_cast<std::int64_t>(rule->min_online) : 0,
       .is_autoscaled = pool.is_autoscaled(),
       .queue_wait = fleet.policy.thresholds(name).queue_wait,
       .off_hours = rule ? off_hours_between(*rule, from, now + 7 * one_day) : sizing::Stretches()},
      name,
      pool.offers};
}

}  // namespace

std::vector<SizedPool> sized_pools(const Fleet& fleet, Time from, Time now) {
  std::vector<SizedPool> sized;
  std::map<ScopedName, std::size_t> places;
  for (const PoolEntry& pool : fleet.pools) {
    places[pool.first] = sized.size();
    sized.push_back(without_static_runners(fleet, pool, from, now));
  }
  std::set<std::string> asked;
  for (const auto& [queue, _] : fleet.usual.queues) {
    const Labels labels = Labels::parse(queue.name);
    asked.insert(labels.names().begin(), labels.names().end());
  }
  for (const auto& [_, list] : fleet.lists) {
    for (const auto& [name, runner] : list.runners) {
      const std::size_t* place = find_in(places, {list.scope, runner.pool});
      const bool may_work = (runner.presence.ever_online || runner.presence.off_duty) && !runner.is_dead_for_days(now);
      if (!place || sized[*place].is_autoscaled || !may_work) continue;
      const Pool& pool = fleet.pools.at(sized[*place].name);
      if (!asked.contains(lower(name)) || !pool.names_as_labels.has(lower(name))) {
        ++sized[*place].runners;
        continue;
      }
      SizedPool alone = sized[*place];
      alone.title = name;
      alone.labels = runner.offered.joined();
      alone.offers = {runner.offered};
      alone.runners = 1;
      alone.min_online = 0;
      sized.push_back(std::move(alone));
    }
  }
  return sized;
}

sizing::Load load_of(const std::vector<SizedPool>& pools, const PastWork& work) {
  sizing::Load load{.pools = {pools.begin(), pools.end()}};
  for (const auto& [key, jobs] : work) {
    const auto& [own, runs_on] = key;
    const Labels labels = Labels::parse(runs_on);
    const auto covers = [&](const Labels& offer) { return offer.covers(labels); };
    sizing::Places serving;
    sizing::Places of_own_pool;
    for (std::uint32_t place = 0; place < pools.size(); ++place) {
      if (pools[place].name == own) of_own_pool.push_back(place);
      if (pools[place].name.scope == own.scope && std::ranges::any_of(pools[place].offers, covers))
        serving.push_back(place);
    }
    const auto serves = std::ranges::find_first_of(of_own_pool, serving);
    const std::uint32_t ran_in = serves == of_own_pool.end() ? of_own_pool.at(0) : *serves;
    if (serves == of_own_pool.end()) serving.push_back(ran_in);
    for (const sizing::Job& job : jobs)
      load.jobs.push_back({job.queued, job.wait, job.length, static_cast<std::uint32_t>(load.queues.size()), ran_in,
                           job.waited_in_a_fault});
    load.queues.push_back(std::move(serving));
  }
  return load;
}

}  // namespace runnerwatch::fleet
