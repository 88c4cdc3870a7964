#include "metrics/fleet_metrics.h"

namespace runnerwatch::metrics {
namespace {

constexpr std::size_t most_runners_by_health = 20;

struct Compared {
  fleet::ScopedName pool;  // As it is labelled.
  std::string_view runner;
  const compare::Health* health = nullptr;

  void add_to(Family& family, double value) const {
    family.add({{"scope", pool.scope}, {"pool", pool.name}, {"runner", runner}}, value);
  }
  double failure_rate() const { return static_cast<double>(health->own.bad) / static_cast<double>(health->own.jobs); }
  double excess_failures() const {
    return (failure_rate() - health->peers_failure_rate) * static_cast<double>(health->own.jobs);
  }
  double pace() const { return health->timed == 0 ? 0 : to_seconds(health->length) / to_seconds(health->peers_length); }
};

std::span<const Compared> worst_of(std::vector<Compared>& runners, double (Compared::*measure)() const) {
  std::ranges::stable_sort(runners, std::greater{}, measure);
  return std::span(runners).first(std::min(runners.size(), most_runners_by_health));
}

}  // namespace

void FleetMetrics::collect_health(Families& families, const fleet::Overview& overview) const {
  std::vector<Compared> runners;
  std::set<const compare::Health*> taken;  // Two repositories' runners can share a name, and a series can't repeat.
  for (const auto& [name, pool] : overview.pools) {
    for (const fleet::RunnerView& view : pool.runners) {
      if (!has_own_series(overview, name, *view.runner)) continue;
      const auto* health =
          find_in(overview.fleet.comparison.health, compare::key_of_runner(name.scope, view.runner->name));
      if (health && taken.insert(health).second)
        runners.push_back({{name.scope, pools_.label(name)}, view.runner->name, health});
    }
  }
  Family& own = families.gauge("runner_failure_ratio",
                               "The share of its last week's jobs that a static runner failed, for the 20 worst.");
  Family& peers = families.gauge("runner_peer_failure_ratio", "The share of the same jobs that its peers failed.");
  Family& pace =
      families.gauge("runner_pace_ratio",
                     "How long a static runner's latest jobs took over how long its peers' did, for the 20 slowest.");
  for (const Compared& each : worst_of(runners, &Compared::excess_failures)) {
    each.add_to(own, each.failure_rate());
    if (each.health->peers.jobs > 0) each.add_to(peers, each.health->peers_failure_rate);
  }
  for (const Compared& each : worst_of(runners, &Compared::pace)) {
    if (each.health->timed > 0) each.add_to(pace, each.pace());
  }
}

}  // namespace runnerwatch::metrics
