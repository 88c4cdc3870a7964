#include "fleet/history/learning.h"
#include "fleet/history/sized_pools.h"

namespace runnerwatch::fleet {
namespace {

constexpr int fewest_days_with_long_waits = 2;

struct LastWeek {
  PastWork work;
  std::map<std::string, const UsualQueue*> queues;  // By `runs_on`, the one that most often waits long.
  std::map<ScopedName, Time> lacking_to;            // By pool, where there was no room for all its jobs.
};

LastWeek last_week_of(const Fleet& fleet) {
  LastWeek week;
  std::map<std::uint32_t, const ScopedName*> queues;
  for (const auto& [name, usual] : fleet.usual.queues) {
    queues[baseline::number_of_queue(name)] = &name;
    const UsualQueue*& worst = week.queues[name.name];
    if (!worst || usual.days_with_long_waits > worst->days_with_long_waits) worst = &usual;
  }
  std::map<std::pair<ScopedName, std::uint32_t>, std::vector<sizing::Job>*> places;
  const auto place_of = [&](const ScopedName& filed_under, std::uint32_t number) -> std::vector<sizing::Job>* {
    const ScopedName* const* queue = find_in(queues, number);
    if (!queue) return nullptr;
    const ScopedName pool = fleet.pools.contains(filed_under)
                                ? filed_under
                                : pool_that_could_run(fleet, (*queue)->scope, Labels::parse((*queue)->name));
    return fleet.pools.contains(pool) ? &week.work[{pool, (*queue)->name}] : nullptr;
  };
  for (const auto& [key, requests] : fleet.baselines.demand) {
    const auto& [pool, hour] = key;
    if (requests.empty()) week.lacking_to[pool] = hour + 1h;
    for (const baseline::Request& request : requests) {
      const auto [place, is_new] = places.try_emplace({pool, request.queue});
      if (is_new) place->second = place_of(pool, request.queue);
      if (place->second)
        place->second->push_back({.queued = hour + request.offset * 1s,
                                  .wait = request.wait * 1s,
                                  .length = request.length * 1s,
                                  .waited_in_a_fault = request.waited_in_a_fault});
    }
  }
  return week;
}

}  // namespace

std::vector<Shortfall> shortfalls_in(const Fleet& fleet, Time now) {
  const auto waits_long = [](const auto& queue) {
    return queue.second.days_with_long_waits >= fewest_days_with_long_waits;
  };
  if (std::ranges::none_of(fleet.usual.queues, waits_long)) return {};
  LastWeek week = last_week_of(fleet);
  const std::vector<SizedPool> pools = sized_pools(fleet, now - 7 * one_day, now);
  sizing::Load load = load_of(pools, week.work);

  std::vector<Shortfall> sets;
  std::vector<Time> lacking_to;
  std::vector<std::size_t> set_of(pools.size());
  for (const sizing::Places& places : sizing::sets_of_pools(pools.size(), load.queues)) {
    Shortfall& set = sets.emplace_back();
    Time& lacking = lacking_to.emplace_back(long_ago);
    for (const std::uint32_t place : places) {
      set_of[place] = sets.size() - 1;
      set.pools.push_back(pools[place].name);
      set.queue_wait = std::min(set.queue_wait, pools[place].queue_wait);
      set.is_autoscaled = set.is_autoscaled || pools[place].is_autoscaled;
      lacking = std::max(lacking, week.lacking_to[pools[place].name]);
    }
    sort_unique(set.pools);
  }
  auto serving = load.queues.begin();
  for (const auto& [key, _] : week.work) {
    Shortfall& set = sets[set_of[serving++->front()]];
    const UsualQueue& usual = *week.queues.at(key.second);
    set.days = std::max(set.days, usual.days);
    set.days_with_long_waits = std::max(set.days_with_long_waits, usual.days_with_long_waits);
  }
  const auto is_short = [](const Shortfall& set) { return set.days_with_long_waits >= fewest_days_with_long_waits; };
  std::erase_if(load.jobs, [&](const sizing::Job& job) {
    return !is_short(sets[set_of[job.pool]]) || job.queued < lacking_to[set_of[job.pool]];
  });
  for (sizing::Advice& advice : sizing::advise(load)) {
    const std::size_t set = set_of[advice.places.front()];
    sets[set].advice = std::move(advice);
  }
  std::erase_if(sets, std::not_fn(is_short));
  return sets;
}

}  // namespace runnerwatch::fleet
