#include "detect/losses.h"

#include "detect/wait.h"

namespace runnerwatch::detect {
namespace {

using fleet::Job;
using fleet::Runner;

struct LossRules {
  const fleet::Fleet& fleet;
  const fleet::Thresholds& thresholds;
  const Finding* open;

  bool lasted(Duration so_far, Duration limit) const { return fleet.policy.has_lasted(so_far, limit); }

  bool is_lost_in_mid_job(const fleet::RunnerView& view) const {
    const Runner& runner = *view.runner;
    const Duration limit = thresholds.offline_after_in_job();
    if (!lasted(runner.presence.offline_for, limit)) return false;
    // The job must have been seen to stand still all that time; else it may have moved on, or ended.
    if (view.job) return lasted(view.job->seen_at - runner.presence.offline_since, limit);
    // With only the flag to go by, the job gets time to be found. The flag stays set on a dead pod long after its job.
    if (!lasted(runner.presence.offline_for, thresholds.offline_after)) return false;
    const bool job_is_over = runner.work.last_job_end >
                             (runner.ephemeral ? long_ago : runner.presence.offline_since - fleet.policy.interval);
    return runner.busy && !job_is_over &&
           runner.presence.offline_for < thresholds.offline_after + thresholds.failure_window;
  }

  bool has_stopped_answering(const fleet::RunnerView& view) const {
    const Runner& runner = *view.runner;
    if (runner.online) return false;
    const bool was_lost =
        open && open->names(runner.name) && runner.presence.offline_for >= thresholds.offline_after_in_job();
    if (!runner.offline()) return was_lost && !runner.ephemeral;
    // GitHub fails a lost runner's job, which doesn't bring the runner back.
    if (is_lost_in_mid_job(view) || (was_lost && !runner.ephemeral && !runner.presence.off_duty)) return true;
    return !runner.ephemeral && !runner.presence.off_duty && runner.presence.ever_online &&
           lasted(runner.presence.offline_for, thresholds.offline_after);
  }

  bool shows_a_loss(const Job& job) const {
    if (fleet::lost_its_runner(job)) {
      const Runner* runner = fleet.runner_of(job);
      // A static runner that was reported lost, and has since come back or been deleted, is a closed case.
      const bool closed = runner ? runner->presence.back_from_loss_at > *job.started : job.runner_listed_as_lost;
      return job.runner_ephemeral || !closed;
    }
    if (!job.runner_ephemeral && (!job.runner_listed || fleet.runner_of(job))) return false;
    const bool named = open && open->has_job(job.id);
    if (job.status != fleet::JobStatus::running) return named && (job.awaits_diagnosis || job.cause == "unknown");
    const bool missed = job.runner_missing_since != never &&
                        job.seen_at - job.runner_missing_since >= thresholds.offline_after_in_job();
    return (named || missed) && !fleet.runner_of(job);
  }
};

}  // namespace

std::vector<Loss> losses_in(const fleet::Overview& overview, const fleet::ScopedName& pool, const Finding* open) {
  const LossRules rules{overview.fleet, overview.fleet.policy.thresholds(pool), open};
  const fleet::PoolView& view = overview.pools.at(pool);
  std::vector<Loss> losses;
  for (const fleet::RunnerView& each : view.runners) {
    if (rules.has_stopped_answering(each))
      losses.push_back(
          {each.runner->name, each.runner->ephemeral, each.runner->presence.offline_since, &each, each.job});
  }
  const auto offline = static_cast<std::ptrdiff_t>(losses.size());
  for (const Job* job : view.jobs) {
    if (!rules.shows_a_loss(*job)) continue;
    const auto same = std::ranges::find(losses.begin(), losses.begin() + offline, job->runner_name, &Loss::runner);
    if (same != losses.begin() + offline && (!same->job || same->job == job)) {
      same->job = job;
    } else {
      losses.push_back({job->runner_name, job->runner_ephemeral,
                        job->completed.value_or(std::min(job->runner_missing_since, job->seen_at)), nullptr, job});
    }
  }
  std::ranges::stable_sort(losses, {}, &Loss::since);
  return losses;
}

void add_missed_leavers(std::vector<Loss>& losses, const fleet::Overview& overview, const fleet::ScopedName& pool,
                        const OpenFindings& open) {
  const fleet::Fleet& fleet = overview.fleet;
  const fleet::PoolView& view = overview.pools.at(pool);
  if (!is_a_telling_share(view.leavers.size(), view.leavers.size() + view.runners.size())) return;
  const auto is_for_its_runners = [&](const auto& queue) {
    const Job& job = *queue.second.jobs.front();
    if (!view.pool->serves(job.labels) || !fleet::is_overdue(fleet, job)) return false;
    const Wait wait = gather(overview, job);
    const auto is_free = [&](const fleet::RunnerView* each) {
      return each->runner->is_free(fleet.policy, fleet.thresholds(job));
    };
    return holds(wait.lists, view.leavers.front().list) && std::ranges::none_of(wait.usable, is_free) &&
           (wait.usable.empty() || job.confirmed_wait() >= fleet::unusual_wait(fleet, job));
  };
  const Key key{"heartbeat_lost", pool.scope, pool.name};
  const Finding* last = last_finding(open, key);
  const auto is_its_symptom = [&](const auto& entry) {
    return entry.second->caused_by == key && entry.second->severity > Severity::info;
  };
  const bool goes_on =
      last && last->names(std::string(view.leavers.front().name)) && std::ranges::any_of(open, is_its_symptom);
  if (!goes_on && std::ranges::none_of(overview.queues, is_for_its_runners)) return;
  for (const fleet::LeaverView& each : view.leavers) {
    if (std::ranges::count(losses, each.name, &Loss::runner) == 0)
      losses.push_back({.runner = std::string(each.name), .since = each.leaver->last_seen, .left = &each});
  }
  std::ranges::stable_sort(losses, {}, &Loss::since);
}

}  // namespace runnerwatch::detect
