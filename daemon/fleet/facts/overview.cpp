#include "fleet/facts/overview.h"

#include <unordered_map>

namespace runnerwatch::fleet {
namespace {

using JobsByRunner = std::unordered_map<const Runner*, const Job*>;

// Neighbours in a run or a list are mostly of one pool, so the last one is tried first.
class PoolFinder {
 public:
  explicit PoolFinder(Overview& overview) : pools_(overview.pools) {}

  PoolView& find(const std::string& scope, const std::string& name) {
    if (!last_ || last_->first.name != name || last_->first.scope != scope)
      last_ = &*pools_.try_emplace({scope, name}).first;
    return last_->second;
  }

 private:
  std::map<ScopedName, PoolView>& pools_;
  std::pair<const ScopedName, PoolView>* last_ = nullptr;
};

RunnerState state_of(const Runner& runner, const Job* job) {
  if (!runner.online) return runner.offline() ? RunnerState::offline : RunnerState::unknown;
  // `busy` can be false in mid-job, but the job must have been seen running since the flag fell.
  return runner.busy || (job && job->seen_at > runner.work.idle_since) ? RunnerState::busy : RunnerState::idle;
}

void add_started_job(Overview& overview, const Run& run, const Job& job, PoolFinder& pools, JobsByRunner& running) {
  const Fleet& fleet = overview.fleet;
  const bool is_running = runs_on_own_runner(run, job, overview.now);
  const bool recent = job.completed.value_or(long_ago) >= overview.now - fleet.thresholds(job).failure_window;
  if ((is_running || recent) && !fleet.drain_of(job.runner_name, fleet.repos.at(run.repo)))
    pools.find(job.pool.scope, job.pool.name).jobs.push_back(&job);
  if (!is_running) return;
  // A runner that has ended a later job has left this one, which GitHub will fail in time.
  if (const Runner* runner = fleet.runner_of(job); runner && runner->work.last_job_end <= *job.started + 2s) {
    const Job*& latest = running[runner];
    if (!latest || latest->started < job.started) latest = &job;
  }
}

void add_waiting_jobs(Overview& overview, const Run& run) {
  QueueView* queue = nullptr;
  for (const auto& [_, job] : run.jobs) {
    if (!waits_for_runner(run, job, overview.now)) continue;
    if (!queue || queue->jobs.back()->labels != job.labels)
      queue = &overview.queues[{overview.fleet.repos.at(run.repo).scope, runs_on(job)}];
    queue->jobs.push_back(&job);
  }
}

void add_hosted_job(Overview& overview, const Run& run, const Job& job) {
  if (job.started) overview.hosted.last_start = std::max(overview.hosted.last_start, *job.started);
  if (job.status == JobStatus::queued && !is_ghost(run, job, overview.now)) overview.hosted.waiting.push_back(&job);
}

void add_runners(Overview& overview, PoolFinder& pools, const JobsByRunner& running) {
  for (const auto& [_, list] : overview.fleet.lists) {
    for (const auto& [name, runner] : list.runners) {
      if (runner.seems_gone()) continue;
      const auto found = running.find(&runner);
      const Job* job = found == running.end() ? nullptr : found->second;
      PoolView& pool = pools.find(list.scope, runner.pool);
      (overview.fleet.drain_of(name, list.owner) ? pool.drained : pool.runners)
          .push_back({&list, &runner, job, state_of(runner, job)});
    }
  }
}

void add_leavers(Overview& overview) {
  for (const auto& [_, list] : overview.fleet.lists) {
    for (const auto& [name, leaver] : list.leavers) {
      if (overview.fleet.drain_of(name, list.owner)) continue;
      const ScopedName pool{list.scope, leaver.pool};
      PoolView* view = find_in(overview.pools, pool);
      // One that had been offline for longer was an incident, which its removal ended.
      const bool was_told = leaver.offline_for >= overview.fleet.policy.thresholds(pool).offline_after_in_job();
      if (view && view->pool && !view->pool->is_autoscaled() && !was_told)
        view->leavers.push_back({&list, name, &leaver});
    }
  }
  for (auto& [_, view] : overview.pools) {
    if (view.leavers.empty()) continue;
    std::ranges::stable_sort(view.leavers, std::greater{},
                             [](const LeaverView& each) { return each.leaver->last_seen; });
    // A replacement can come before the runner that it replaces goes.
    const auto replacements = std::ranges::count_if(view.runners, [&](const RunnerView& each) {
      return each.runner->service.newcomer && each.runner->first_seen > overview.now - 2 * Leaver::remembered_for;
    });
    view.leavers.resize(static_cast<std::size_t>(std::max<std::ptrdiff_t>(std::ssize(view.leavers) - replacements, 0)));
  }
}

}  // namespace

std::size_t PoolView::count(RunnerState state) const {
  return static_cast<std::size_t>(std::ranges::count(runners, state, &RunnerView::state));
}

Overview::Overview(const Fleet& whole_fleet, Time moment, const Lateness& lateness)
    : fleet(whole_fleet), now(moment), visibility(fleet, lateness, now) {
  for (const auto& [key, pool] : fleet.pools) pools[key].pool = &pool;

  PoolFinder finder(*this);
  JobsByRunner running;
  for (const auto& [_, run] : fleet.runs) {
    add_waiting_jobs(*this, run);
    for (const auto& [id, job] : run.jobs) {
      if (job.status == JobStatus::queued && !job.hosted && is_ghost(run, job, now))
        ghosts[fleet.repos.at(run.repo).scope] += job.stands_for;
      if (job.started && !job.hosted && !job.copy) add_started_job(*this, run, job, finder, running);
      if (is_for_githubs_runners(job)) add_hosted_job(*this, run, job);
    }
  }
  for (auto& [_, queue] : queues) {
    std::ranges::stable_sort(queue.jobs, std::greater{}, &Job::confirmed_wait);
    queue.pool = queue.jobs.front()->pool.name;
    queue.length = sum_of(queue.jobs, &Job::stands_for);
  }
  add_runners(*this, finder, running);
  add_leavers(*this);
}

std::vector<const RunnerView*> Overview::runners_with(const Labels& labels) const {
  if (by_label_.empty()) {
    for (const auto& [_, pool] : pools) {
      for (const RunnerView& view : pool.runners) {
        for (const std::string& label : view.runner->offered.names()) by_label_[label].push_back(&view);
      }
    }
  }
  const std::vector<const RunnerView*>* fewest = nullptr;
  for (const std::string& label : labels.names()) {
    const auto found = by_label_.find(label);
    if (found == by_label_.end()) return {};
    if (!fewest || found->second.size() < fewest->size()) fewest = &found->second;
  }
  if (!fewest) return {};
  return those(*fewest, [&](const RunnerView& view) { return view.runner->offered.covers(labels); });
}

std::size_t missing_runners(const Overview& overview, const ScopedName& name, const PoolView& pool) {
  const Thresholds& thresholds = overview.fleet.policy.thresholds(name);
  return std::ranges::count_if(pool.runners, [&](const RunnerView& view) {
    const Runner& runner = *view.runner;
    return view.state == RunnerState::offline && !runner.ephemeral && !runner.presence.off_duty &&
           !runner.works_offline() &&
           thresholds.raises(runner.presence.ever_online ? "heartbeat_lost" : "never_online") &&
           !thresholds.ignores(runner.labels);
  });
}

bool lacks_runners(const Overview& overview) {
  bool may_be_at_rest = false;
  bool has_runners = false;
  for (const auto& [_, view] : overview.pools) {
    if (view.online() > 0) return false;
    may_be_at_rest = may_be_at_rest || (view.pool && view.pool->is_autoscaled());
    has_runners = has_runners || !view.runners.empty();
  }
  return has_runners || !may_be_at_rest;
}

}  // namespace runnerwatch::fleet
