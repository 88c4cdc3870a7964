#include <boost/json/value.hpp>

#include "report/figures.h"

namespace runnerwatch::report {
namespace {

// The latest minutes are still to be stored.
constexpr Duration shortest_gap = 5min;

using Stretches = std::vector<std::pair<Time, Time>>;

Duration length_of_union(Stretches stretches, Time from, Time to) {
  std::ranges::sort(stretches);
  Duration length{};
  for (const auto& [start, end] : stretches) {
    length += std::max(std::min(end, to) - std::max(start, from), Duration{});
    from = std::max(from, end);
  }
  return length;
}

bool keeps_jobs_from_running(const IncidentLine& incident) {
  if (incident.kind == "queue_starved") return incident.cause != "all_busy" && incident.cause != "group_denied";
  return incident.kind == "pool_degraded" ||
         (incident.severity == "critical" && (incident.kind == "heartbeat_lost" || incident.kind == "pool_failing"));
}

struct Gap {
  Time from;
  Time to;
  bool has_jobs = false;
  bool is_being_filled = false;
  int unread_runs = 0;

  auto operator<=>(const Gap&) const = default;
};

std::vector<Gap> gaps_of(const std::string& scope, const Period& period, const CurrentFleet& current) {
  const fleet::Filling& filling = current.scopes.at(scope);
  std::vector<Gap> gaps;
  Time reached = long_ago;
  const auto add_up_to = [&](Time end) {
    const Time known_from = reached == long_ago ? filling.from : filling.stops_from;
    // A gap that lasts can't have been filled in.
    const bool lasts = end == current.now && reached != long_ago;
    const Time filled = lasts ? end : std::min(std::max({known_from, reached, current.kept_since}), end);
    gaps.push_back({reached, filled, false, !lasts && filling.goes_on});
    gaps.push_back({filled, end, true, false, filling.unread_runs});
  };
  for (const Watched& stretch : period.watched) {
    if (stretch.scope != scope) continue;
    add_up_to(std::max(stretch.from, current.kept_since));
    reached = std::max(reached, stretch.to);
  }
  add_up_to(current.now);
  return gaps;
}

}  // namespace

boost::json::array gaps_in(const Period& period, const CurrentFleet& current) {
  std::map<Gap, boost::json::array> scopes;
  for (const auto& [scope, _] : current.scopes) {
    for (Gap gap : gaps_of(scope, period, current)) {
      gap.from = std::chrono::floor<std::chrono::minutes>(std::max(gap.from, period.from));
      gap.to = std::chrono::floor<std::chrono::minutes>(std::min(gap.to, period.to));
      if (gap.to - gap.from >= shortest_gap) scopes[gap].emplace_back(scope);
    }
  }
  boost::json::array gaps;
  for (auto& [gap, names] : scopes) {
    gaps.push_back(boost::json::object{{"from", iso_time(gap.from)},
                                       {"to", iso_time(gap.to)},
                                       {"scopes", std::move(names)},
                                       {"has_jobs", gap.has_jobs},
                                       {"being_filled", gap.is_being_filled},
                                       {"unread_runs", gap.unread_runs}});
  }
  return gaps;
}

Duration watched_between(const std::vector<Watched>& watched, const std::string& scope, Time from, Time to) {
  Stretches stretches;
  for (const Watched& stretch : watched) {
    const bool overlaps = stretch.to > from && stretch.from < to;
    if (overlaps && (stretch.scope == scope || fleet::owner_of(stretch.scope) == scope))
      stretches.emplace_back(stretch.from, stretch.to);
  }
  return length_of_union(std::move(stretches), from, to);
}

std::optional<double> availability_of(const fleet::ScopedName& pool, const Period& period,
                                      const CurrentFleet& current) {
  const RunnerTime* time = find_in(period.runner_time, pool);
  const CurrentFleet::Pool* known = find_in(current.pools, pool);
  if (!time || !known || time->observed == 0s) return std::nullopt;
  if (current.is_always_on(pool)) {
    const double online = to_seconds(time->idle + time->busy);
    return online + to_seconds(time->offline) > 0 ? std::optional(online / (online + to_seconds(time->offline)))
                                                  : std::nullopt;
  }
  Stretches outages;
  for (const IncidentLine& incident : period.incidents) {
    if (keeps_jobs_from_running(incident) && holds(known->queues, incident.pool))
      outages.emplace_back(incident.since, incident.until);
  }
  const Duration watched =
      std::max(watched_between(period.watched, pool.scope, period.from, period.to), time->observed);
  return std::max(1 - to_seconds(length_of_union(std::move(outages), period.from, period.to)) / to_seconds(watched),
                  0.0);
}

}  // namespace runnerwatch::report
