#include "fleet/history/learning.h"
#include "fleet/observe/observer.h"

namespace runnerwatch::fleet {
namespace {

// Runners with a label of their own for each job would otherwise leave a week of pools and queues behind.
constexpr std::size_t most_pools_or_queues = 1000;
constexpr std::size_t most_departures = 2000;
constexpr std::size_t most_queued_jobs = 5000;
// After an outage, reading why each job failed can take the spare requests of hours.
constexpr Duration patience_with_failures = 6h;
// For a verdict that came late to be acted on.
constexpr int intervals_after_a_verdict = 10;

template <typename Map>
void forget_idle(Map& map, Time horizon, std::size_t most = most_pools_or_queues) {
  keep_newest(map, horizon, most, [](const auto& entry) { return entry.second.last_seen; });
}

void forget_pools_and_queues(Fleet& fleet, Time now) {
  std::set<std::pair<std::string_view, std::string_view>> with_runners;
  for (const auto& [_, list] : fleet.lists) {
    std::string_view last;  // Names that sort together are mostly of one pool.
    for (const auto& [name, runner] : list.runners) {
      if (std::exchange(last, runner.pool) != runner.pool) with_runners.emplace(list.scope, runner.pool);
    }
  }
  const Time horizon = now - fleet.policy.detect.forget_after;
  const auto has_runners = [&](const ScopedName& key) { return with_runners.contains({key.scope, key.name}); };
  const auto last_used = [&](const PoolEntry& pool) {
    return has_runners(pool.first) || fleet.policy.rule_of(pool.first) ? never : pool.second.last_seen;
  };
  keep_newest(fleet.pools, horizon, most_pools_or_queues + std::ranges::count(fleet.pools, never, last_used),
              last_used);
  forget_idle(fleet.scale_sets, horizon);
  forget_idle(fleet.queues, horizon);
  for (auto& [_, org] : fleet.orgs) {
    forget_idle(org.run_labels, horizon);
    forget_idle(org.one_off_labels.uses, horizon);
    forget_idle(org.one_off_labels.forms, horizon);
  }
  for (auto& [_, list] : fleet.lists) {
    forget_idle(list.turnovers, horizon);
    forget_idle(list.departures, now - fleet.job_memory(), most_departures);
    forget_idle(list.leavers, now - Leaver::remembered_for, most_departures);
  }
  // It was named before the number in its label was known to be a run's.
  std::erase_if(fleet.pools, [&](const PoolEntry& pool) {
    const auto names_a_run = [&](const Labels& offer) { return without_run(fleet, pool.first.scope, offer).run != 0; };
    return may_hold_a_run_id(pool.first.name) && !has_runners(pool.first) && !fleet.policy.rule_of(pool.first) &&
           std::ranges::any_of(pool.second.offers, names_a_run);
  });
  const auto is_of_one_job = [&](const auto& entry) {
    return !has_runners(entry.first) && names_a_one_off_label(fleet, entry.first);
  };
  std::erase_if(fleet.pools, is_of_one_job);
  std::erase_if(fleet.queues, is_of_one_job);
  // A configured pool stays, but what its runners once showed of it doesn't.
  for (auto& [key, pool] : fleet.pools) {
    const PoolRule* rule = fleet.policy.rule_of(key);
    if (!rule || has_runners(key) || pool.last_seen > now - rule->detect.forget_after) continue;
    pool.ephemeral = rule->ephemeral == true;
    pool.inferred = pool.has_scale_set = false;
    pool.image_version.reset();
  }
}

bool can_be_forgotten(const Fleet& fleet, const Run& run, Time now) {
  const Time horizon = now - fleet.job_memory();
  const Repo& repo = fleet.repos.at(run.repo);
  const bool out_of_reach = repo.health.refused() && repo.health.failing_since < horizon;
  if (out_of_reach && fleet.scopes.at(repo.scope).run_lists.up()) return true;
  if (run.updated >= horizon || !run.completed()) return false;
  // One that passed is read only to be counted.
  const Duration patience = run.conclusion == "success" ? 1h : patience_with_failures;
  if (run.health.failing_since < now - one_day || (!run.health.failure && run.changed_at < horizon - patience))
    return true;
  const auto is_over = [&](const auto& job) {
    const bool is_news = job.second.diagnosed_at != never &&
                         job.second.diagnosed_at > now - intervals_after_a_verdict * fleet.policy.interval;
    return job.second.completed.value_or(long_ago) < horizon && !is_news && !job.second.awaits_diagnosis &&
           !job.second.cause_is_uncounted;
  };
  return (is_settled(fleet, run) || is_told_in_full(run) || is_taken_for_hosted(fleet, run)) &&
         std::ranges::all_of(run.jobs, is_over);
}

void forget_runs(Fleet& fleet, Records& records, Time now) {
  std::erase_if(fleet.runs, [&](const auto& entry) {
    const Run& run = entry.second;
    if (!can_be_forgotten(fleet, run, now)) return false;
    if (awaits_reading(fleet, run)) {
      records.unread.push_back({fleet.repos.at(run.repo).scope, run.updated});
    } else if (!run.health.last_success && !run.heard_of) {
      note_unread_run(fleet, run);
    }
    return true;
  });
}

void forget_lists_of_lost_repos(Fleet& fleet) {
  std::set<std::string_view> lost;
  for (const auto& [owner, list] : fleet.lists) {
    if (list.on_demand) lost.insert(owner);
  }
  if (lost.empty()) return;
  for (const auto& [_, repo] : fleet.repos) lost.erase(repo.own_list);
  for (const std::string& owner : std::vector<std::string>(lost.begin(), lost.end())) fleet.lists.erase(owner);
}

// Its runner may have been shown to be ephemeral, or lost, since the job was last read.
void reconsider_runner_of(const Fleet& fleet, Job& job) {
  if (job.runner_ephemeral) return;
  const Runner* runner = fleet.runner_of(job);
  const Pool* pool = find_in(fleet.pools, job.pool);
  if (pool && pool->inferred) job.runner_ephemeral = runner ? runner->ephemeral : !has_retired(fleet, job);
  if (runner && lost_its_runner(job) && runner->presence.offline_for >= fleet.thresholds(job).offline_after_in_job())
    job.runner_listed_as_lost = true;
}

// A pool that has been found since may serve it, also under a label that looked hosted.
void place_queued_job(const Fleet& fleet, Job& job, const Job* alike) {
  job.pool = alike ? alike->pool : queue_pool(fleet, fleet.repo_of(job), job);
  job.hosted = alike ? alike->hosted : is_hosted(fleet, fleet.repo_of(job), job);
}

bool has_awaited_annotations_in_vain(const Fleet& fleet, const Job& job, Time now) {
  const Time failing_since = fleet.scopes.at(fleet.repo_of(job).scope).annotations.failing_since;
  const bool cannot_be_read = failing_since < now - fleet.job_memory() / 2;
  return job.seen_at < now - (cannot_be_read ? fleet.job_memory() : patience_with_failures);
}

bool has_failing_run(const Fleet& fleet, const std::string& scope, Time now) {
  return std::ranges::any_of(fleet.runs, [&](const auto& entry) {
    const Run& run = entry.second;
    const bool matters = !run.completed() || (!run.health.refused() && run.updated > now - fleet.job_memory());
    return run.health.failure && matters && fleet.repos.at(run.repo).scope == scope;
  });
}

bool jobs_were_read(const Fleet& fleet, const std::string& name, const Scope& scope, Time now) {
  const auto read_or_refused = [](const Health& health) { return health.last_success || health.refused(); };
  // On a large fleet there are always new runs, and those that are over or that webhooks tell of may wait for budget.
  const auto is_done_with = [&](const Run& run) {
    const bool may_wait = run.completed() || (run.status != "queued" && fleet.repos.at(run.repo).has_webhooks());
    const bool put_off = run.first_seen < now - fleet.policy.interval && may_wait;
    return read_or_refused(run.health) || put_off || run.created > fleet.started || is_taken_for_hosted(fleet, run);
  };
  // A completed run that has failed to be read hides no waiting job. One broken repository is a gap, as it is later.
  const auto is_no_obstacle = [&](const auto& entry) {
    const Run& run = entry.second;
    const bool fails_by_itself = run.health.failure && (run.completed() || scope.job_lists.last_success);
    return is_done_with(run) || fails_by_itself || fleet.repos.at(run.repo).scope != name;
  };
  return scope.run_lists.last_success && std::ranges::all_of(fleet.runs, is_no_obstacle) &&
         std::ranges::all_of(
             fleet.repos, [&](const auto& entry) { return entry.second.scope != name || entry.second.health.tried(); });
}

}  // namespace

void Observer::reconsider_jobs(Time now) {
  std::size_t queued = 0;
  std::map<std::pair<Id, std::string>, const Job*> first_in_queue;  // By repository and labels.
  const bool had_bulk = std::exchange(fleet_.bulk_of_all_jobs, 0) > 0;
  for (auto& [_, run] : fleet_.runs) {
    if (had_bulk) fleet_.bulk_of_all_jobs += bulk_of_jobs(run);
    if (run.completed()) run.jobs.shrink_to_fit();
    for (auto& [id, job] : run.jobs) {
      if (job.awaits_diagnosis && has_awaited_annotations_in_vain(fleet_, job, now)) do_without_annotations(job, now);
      if (run.heard_of && !job.runner_listed && runs_on_own_runner(run, job, now)) link_if_listed(job);
      if (job.runner_listed) reconsider_runner_of(fleet_, job);
      if (job.status != JobStatus::queued) continue;
      place_queued_job(fleet_, job, std::exchange(first_in_queue[{run.repo, runs_on(job)}], &job));
      ++queued;
    }
  }
  fleet_.has_deep_queues = queued > most_queued_jobs;
}

void Observer::tidy(Time now) {
  forget_runs(fleet_, records_, now);
  review_workflows(fleet_, now);
  forget_lists_of_lost_repos(fleet_);
  count_one_off_labels(fleet_);
  const std::size_t pools = fleet_.pools.size();
  forget_pools_and_queues(fleet_, now);
  if (fleet_.pools.size() < pools) index_pools(fleet_);
  reconsider_jobs(now);
  work_out_usual(fleet_, now);
  compare_if_due(now);
  find_legs_held_back(fleet_, now);
  find_passed_over_jobs(fleet_, now);
  for (auto& [name, scope] : fleet_.scopes) {
    if (!scope.jobs_read_once) scope.jobs_read_once = jobs_were_read(fleet_, name, scope, now);
    // The run that failed may have been forgotten, with no other left to succeed.
    if (scope.job_lists.failure && !has_failing_run(fleet_, name, now)) {
      scope.job_lists = {.last_success = scope.job_lists.last_success};
    }
  }
}

void Observer::take_fault_in_queue(const ScopedName& queue, Time from, Time to) {
  if (QueueHistory* history = find_in(fleet_.queues, queue)) {
    history->fault_from = from;
    history->fault_to = to;
  }
}

}  // namespace runnerwatch::fleet
