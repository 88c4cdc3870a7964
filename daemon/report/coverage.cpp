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
    if (end > start) from = std::max(from, end);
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
  bool was_watched = false;

  auto operator<=>(const Gap&) const = default;
};

std::vector<Gap> gaps_of(const std::string& scope, const Period& period, const Progress& current) {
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

std::vector<Gap> gaps_within(const std::string& scope, const Period& period, const Progress& current) {
  std::vector<Gap> gaps = gaps_of(scope, period, current);
  for (Gap& gap : gaps) {
    gap.from = std::chrono::floor<std::chrono::minutes>(std::max(gap.from, period.from));
    gap.to = std::chrono::floor<std::chrono::minutes>(std::min(gap.to, period.to));
  }
  std::erase_if(gaps, [](const Gap& gap) { return gap.to - gap.from < shortest_gap; });
  return gaps;
}

Gap unread_runs_of(const std::string& scope, const Period& period, const Progress& current) {
  Gap gap{.from = never, .to = long_ago, .has_jobs = true, .was_watched = true};
  for (const auto* list : {&period.unread, &current.backlog}) {
    for (const fleet::UnreadRuns& each : *list) {
      if (each.scope != scope || each.ended <= period.from - shortest_gap || each.ended >= period.to) continue;
      gap.from = std::min(gap.from, std::max(each.ended, period.from));
      gap.to = std::max(gap.to, std::min({each.ended + shortest_gap, period.to, current.now}));
      gap.unread_runs += each.runs;
    }
  }
  return gap;
}

// Of the scope, or of a repository of it.
Stretches watched_in(const Period& period, const std::string& scope) {
  Stretches stretches;
  for (const Watched& stretch : period.watched) {
    if (stretch.scope == scope || fleet::owner_of(stretch.scope) == scope)
      stretches.emplace_back(stretch.from, stretch.to);
  }
  return stretches;
}

}  // namespace

boost::json::array gaps_in(const Period& period, const Progress& current) {
  std::map<Gap, boost::json::array> scopes;
  for (const auto& [scope, _] : current.scopes) {
    for (const Gap& gap : gaps_within(scope, period, current)) scopes[gap].emplace_back(scope);
    if (const Gap gap = unread_runs_of(scope, period, current); gap.unread_runs > 0) scopes[gap].emplace_back(scope);
  }
  boost::json::array gaps;
  for (auto& [gap, names] : scopes) {
    gaps.push_back(boost::json::object{{"from", iso_time(gap.from)},
                                       {"to", iso_time(gap.to)},
                                       {"scopes", std::move(names)},
                                       {"has_jobs", gap.has_jobs},
                                       {"lacks_jobs", !gap.has_jobs || gap.unread_runs > 0},
                                       {"being_filled", gap.is_being_filled},
                                       {"unread_runs", gap.unread_runs},
                                       {"watched", gap.was_watched}});
  }
  return gaps;
}

bool has_its_jobs(const Period& period, const Progress& current) {
  Stretches lacking;
  for (const auto& [scope, _] : current.scopes) {
    for (const Gap& gap : gaps_within(scope, period, current)) {
      if (!gap.has_jobs) lacking.emplace_back(gap.from, gap.to);
    }
  }
  return length_of_union(std::move(lacking), period.from, period.to) <=
         (std::min(period.to, current.now) - period.from) / 20;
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
  const Stretches seen = watched_in(period, pool.scope);
  Stretches outages;
  for (const IncidentLine& incident : period.incidents) {
    if (!keeps_jobs_from_running(incident) || !holds(known->queues, incident.pool)) continue;
    for (const auto& [from, to] : seen)
      outages.emplace_back(std::max(incident.since, from), std::min(incident.until, to));
  }
  const Duration watched = std::max(length_of_union(seen, period.from, period.to), time->observed);
  return std::max(1 - to_seconds(length_of_union(std::move(outages), period.from, period.to)) / to_seconds(watched),
                  0.0);
}

}  // namespace runnerwatch::report
