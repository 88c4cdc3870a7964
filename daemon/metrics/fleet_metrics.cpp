#include "metrics/fleet_metrics.h"

namespace runnerwatch::metrics {
namespace {

using fleet::RunnerState;
using fleet::ScopedName;

constexpr std::array<double, 12> wait_bounds{5, 15, 30, 60, 120, 300, 600, 1200, 1800, 3600, 14400, 86400};
constexpr std::array<double, 9> duration_bounds{30, 60, 120, 300, 600, 1200, 1800, 3600, 21600};

// Few of an autoscaler's machines live for an hour without showing what they are.
bool has_lasted(const fleet::Overview& overview, const ScopedName& pool, const fleet::Runner& runner) {
  return fleet::is_surely_static(runner, overview.fleet.policy.rule_of(pool)) ||
         (runner.presence.ever_online && runner.first_seen < overview.now - 1h);
}

}  // namespace

void FleetMetrics::update(const fleet::Overview& overview, const std::vector<fleet::JobEvent>& events) {
  use_causes(overview.fleet.policy.causes);
  use_pools(overview);
  use_unproven_runners(overview);
  for (const auto& [name, queue] : overview.queues) waits_[use_queue(name, queue.pool, overview.now)];
  for (const fleet::JobEvent& event : events) count(event, overview.now);

  const Time idle_since = overview.now - std::min(overview.fleet.policy.detect.forget_after, one_day);
  pools_.expire(idle_since);
  label_sets_.expire(idle_since);
  unproven_runners_.expire(idle_since);
  for (SeriesNames* names : {&pools_, &label_sets_})
    names->release_if([&](const ScopedName& name) { return fleet::names_a_one_off_label(overview.fleet, name); });
  std::erase_if(jobs_, [&](const auto& entry) {
    const auto is_zero = [](const auto& count) { return count.second == 0; };
    const bool unused =
        std::ranges::all_of(entry.second.by_conclusion, is_zero) && std::ranges::all_of(entry.second.by_cause, is_zero);
    return !pools_.keeps(entry.first) || (unused && !overview.pools.contains(entry.first));
  });
  std::erase_if(waits_, [&](const auto& entry) {
    const auto& [scope, pool, runs_on] = entry.first;
    return !label_sets_.keeps({scope, runs_on}) || !pools_.keeps({scope, pool});
  });
}

void FleetMetrics::use_pools(const fleet::Overview& overview) {
  // A pool is named after one run until that number is known for a run's id.
  pools_.release_if([&](const ScopedName& name) {
    const auto is_its_queue = [&](const auto& entry) { return entry.first.pool == name.name; };
    return fleet::may_hold_a_run_id(name.name) && !overview.pools.contains(name) && !jobs_.contains(name) &&
           std::ranges::none_of(waits_, is_its_queue);
  });
  for (const auto& [name, pool] : overview.pools) {
    const bool has_runners = !pool.runners.empty();
    // Labels that are each one machine's own must not crowd out the pools that last.
    const auto lasts = [&, &its = name](const fleet::RunnerView& view) {
      return has_lasted(overview, its, *view.runner);
    };
    if (!pools_.has(name) && (pool.runners.size() > 1 || std::ranges::any_of(pool.runners, lasts)))
      pools_.insist_on(name, overview.now);
    if (has_runners) pools_.use(name, overview.now);
    if (!pool.jobs.empty() || overview.fleet.policy.rule_of(name) ||
        (has_runners && !fleet::may_hold_a_run_id(name.name)))
      use_pool(name, overview.now);
  }
}

// Idle ones first, since an autoscaler's machines seldom are.
void FleetMetrics::use_unproven_runners(const fleet::Overview& overview) {
  for (const bool idle : {true, false}) {
    for (const auto& [name, pool] : overview.pools) {
      for (const fleet::RunnerView& view : pool.runners) {
        const fleet::Runner& runner = *view.runner;
        if (!runner.ephemeral && runner.service.seen_idle == idle && !has_lasted(overview, name, runner))
          unproven_runners_.use({name.scope, runner.name}, overview.now);
      }
    }
  }
}

FleetMetrics::PoolCounts& FleetMetrics::use_pool(const ScopedName& pool, Time now) {
  pools_.use(pool, now);
  const auto [entry, is_new] = jobs_.try_emplace({pool.scope, pools_.label(pool)});
  if (!is_new) return entry->second;
  // Prometheus sees no increase in a series that begins above 0, and the first failures are those that matter.
  entry->second.by_conclusion = {{"success", 0}, {"failure", 0}};
  add_zero_causes(entry->second);
  return entry->second;
}

void FleetMetrics::add_zero_causes(PoolCounts& counts) const {
  for (const auto& [cause, blame] : causes_) {
    if (blame != judge::Blame::unknown && blame != judge::Blame::none) counts.by_cause.emplace(cause, 0);
  }
}

// A reload can change the operator's, and those that are gone must not pile up.
void FleetMetrics::use_causes(const judge::OperatorRules& own_rules) {
  std::map<std::string, judge::Blame> causes;
  for (const judge::Cause& cause : judge::built_in_causes()) causes.emplace(cause.name, cause.blame);
  for (const judge::OperatorRule& rule : own_rules) causes.emplace(rule.name, rule.blame);
  if (std::exchange(causes_, causes) == causes) return;
  for (auto& [_, counts] : jobs_) {
    std::erase_if(counts.by_cause, [&](const auto& entry) { return !causes_.contains(entry.first); });
    add_zero_causes(counts);
  }
}

FleetMetrics::QueueLabels FleetMetrics::use_queue(const ScopedName& queue, const std::string& pool, Time now) {
  label_sets_.use(queue, now);
  pools_.use({queue.scope, pool}, now);
  return labels_of(queue, pool);
}

FleetMetrics::QueueLabels FleetMetrics::labels_of(const ScopedName& queue, const std::string& pool) const {
  return {queue.scope, pools_.label({queue.scope, pool}), label_sets_.label(queue)};
}

void FleetMetrics::count(const fleet::JobEvent& event, Time now) {
  if (event.kind == fleet::JobEvent::Kind::started) {
    waits_[use_queue({event.pool.scope, event.detail}, event.pool.name, now)].observe(wait_bounds,
                                                                                      to_seconds(*event.length));
    return;
  }
  PoolCounts& counts = use_pool(event.pool, now);
  ++(event.kind == fleet::JobEvent::Kind::diagnosed ? counts.by_cause : counts.by_conclusion)[event.detail];
  if (event.length) counts.durations.observe(duration_bounds, to_seconds(*event.length));
}

void FleetMetrics::collect(Families& families, const fleet::Overview& overview,
                           const std::vector<const alert::Incident*>& incidents) const {
  collect_runners(families, overview);
  collect_health(families, overview);
  collect_queues(families, overview);
  collect_jobs(families);
  collect_incidents(families, incidents);
}

bool FleetMetrics::has_own_series(const fleet::Overview& overview, const ScopedName& pool,
                                  const fleet::Runner& runner) const {
  return !runner.ephemeral && runner.unknown_status.empty() &&
         (has_lasted(overview, pool, runner) || unproven_runners_.has({pool.scope, runner.name}));
}

void FleetMetrics::collect_runners(Families& families, const fleet::Overview& overview) const {
  struct Counts {
    std::map<RunnerState, double> by_state;
    std::map<std::string, double> by_version;
    std::map<std::string_view, bool> online;  // Two repositories' runners can share a name, and a series can't repeat.
  };
  std::map<ScopedName, Counts> by_labels;
  for (const auto& [name, pool] : overview.pools) {
    if (pool.runners.empty() && (!pool.pool || !pools_.has(name))) continue;
    Counts& counts = by_labels[{name.scope, pools_.label(name)}];
    for (const fleet::RunnerView& view : pool.runners) {
      const fleet::Runner& runner = *view.runner;
      ++counts.by_state[view.state];
      ++counts.by_version[runner.version ? runner.version->text() : "unknown"];
      if (has_own_series(overview, name, runner))
        counts.online.try_emplace(runner.name, true).first->second &= runner.online;
    }
  }
  Family& runners = families.gauge("runners", "Registered runners, by state.");
  Family& online = families.gauge("runner_online", "Whether a static runner is online.");
  Family& versions = families.gauge("runner_versions", "Registered runners, by version.");
  for (auto& [name, counts] : by_labels) {
    for (const RunnerState state : fleet::runner_states) counts.by_state.try_emplace(state, 0);
    for (const auto& [state, count] : counts.by_state) {
      runners.add({{"scope", name.scope}, {"pool", name.name}, {"state", name_of(state)}}, count);
    }
    for (const auto& [runner, is_online] : counts.online) {
      online.add({{"scope", name.scope}, {"pool", name.name}, {"runner", runner}}, is_online ? 1 : 0);
    }
    for (const auto& [version, count] : counts.by_version) {
      versions.add({{"scope", name.scope}, {"pool", name.name}, {"version", version}}, count);
    }
  }
}

void FleetMetrics::collect_queues(Families& families, const fleet::Overview& overview) const {
  struct Counts {
    double jobs = 0;
    Duration oldest{};
  };
  std::map<QueueLabels, Counts> by_labels;
  for (const auto& [labels, _] : waits_) by_labels[labels];
  for (const auto& [name, queue] : overview.queues) {
    Counts& counts = by_labels[labels_of(name, queue.pool)];
    counts.jobs += static_cast<double>(queue.length);
    counts.oldest = std::max(counts.oldest, queue.oldest_wait());
  }
  Family& ghosts = families.gauge("ghost_jobs", "Jobs that GitHub lists as queued, but that never will run.");
  for (const auto& [scope, _] : overview.fleet.scopes) {
    const std::size_t* count = find_in(overview.ghosts, scope);
    ghosts.add({{"scope", scope}}, count ? static_cast<double>(*count) : 0);
  }
  Family& jobs = families.gauge("queue_jobs", "Jobs waiting for a self-hosted runner.");
  Family& oldest = families.gauge("queue_oldest_wait_seconds", "The longest wait in the queue, as last confirmed.");
  Family& waits = families.histogram("job_wait_seconds", "How long jobs waited before a runner took them.");
  for (const auto& [queue, counts] : by_labels) {
    const LabelValues labels{{"scope", queue.scope}, {"pool", queue.pool}, {"runs_on", queue.runs_on}};
    jobs.add(labels, counts.jobs);
    oldest.add(labels, to_seconds(counts.oldest));
    if (const Histogram* histogram = find_in(waits_, queue)) waits.add(labels, wait_bounds, *histogram);
  }
}

void FleetMetrics::collect_jobs(Families& families) const {
  Family& durations = families.histogram("job_duration_seconds", "How long jobs ran on their runners.");
  Family& completed = families.counter("jobs_completed_total", "Self-hosted jobs that ended, by conclusion.");
  Family& failures = families.counter("job_failures_total", "Self-hosted jobs that did not succeed, by cause.");
  Family& blames = families.gauge("job_cause_info", "Who is to blame for a job with this cause.");
  for (const auto& [cause, blame] : causes_) blames.add({{"cause", cause}, {"blame", name_of(blame)}}, 1);
  for (const auto& [pool, counts] : jobs_) {
    for (const auto& [cause, count] : counts.by_cause) {
      failures.add({{"scope", pool.scope}, {"pool", pool.name}, {"cause", cause}}, static_cast<double>(count));
    }
    durations.add({{"scope", pool.scope}, {"pool", pool.name}}, duration_bounds, counts.durations);
    for (const auto& [conclusion, count] : counts.by_conclusion) {
      completed.add({{"scope", pool.scope}, {"pool", pool.name}, {"conclusion", conclusion}},
                    static_cast<double>(count));
    }
  }
}

void FleetMetrics::collect_incidents(Families& families, const std::vector<const alert::Incident*>& incidents) const {
  std::map<std::array<std::string, 5>, double> by_labels;
  std::map<std::array<std::string, 4>, double> causes;
  std::map<std::array<std::string, 3>, double> stopped;
  for (const alert::Incident* incident : incidents) {
    const detect::Finding& finding = incident->finding;
    const std::string& scope = finding.key.scope;
    const std::string pool = finding.pool.empty() ? "" : pools_.label({scope, finding.pool});
    ++by_labels[{finding.key.kind, std::string(name_of(finding.severity)), scope, pool,
                 incident->silenced ? "true" : "false"}];
    if (!finding.cause.empty()) ++causes[{finding.key.kind, finding.cause, scope, pool}];
    for (const detect::RunnerCause& each : finding.host_causes)
      ++stopped[{scope, pool, std::string(name_of(each.cause))}];
  }
  Family& family = families.gauge("incidents", "Open incidents.");
  for (const auto& [key, count] : by_labels) {
    family.add({{"kind", key[0]}, {"severity", key[1]}, {"scope", key[2]}, {"pool", key[3]}, {"silenced", key[4]}},
               count);
  }
  Family& by_cause = families.gauge("incident_causes", "Open incidents that have a cause.");
  for (const auto& [key, count] : causes)
    by_cause.add({{"kind", key[0]}, {"cause", key[1]}, {"scope", key[2]}, {"pool", key[3]}}, count);
  Family& runners =
      families.gauge("stopped_runners", "Runners of open incidents, by why their machines show that they stopped.");
  for (const auto& [key, count] : stopped) runners.add({{"scope", key[0]}, {"pool", key[1]}, {"cause", key[2]}}, count);
}

}  // namespace runnerwatch::metrics
