#include "github/schedule/job_search.h"

#include "github/schedule/watch.h"

namespace runnerwatch::github {
namespace {

using Suspects = std::map<std::string_view, const fleet::Runner*>;

// Leaves only those with no known job, and returns how many jobs the pool has running.
double rule_out_known_jobs(const fleet::Fleet& fleet, const fleet::ScopedName& pool, Suspects& runners, Time now) {
  double running = 0;
  for (const auto& [_, run] : fleet.runs) {
    for (const auto& [id, job] : run.jobs) {
      if (!fleet::runs_on_own_runner(run, job, now) || job.pool != pool) continue;
      ++running;
      const auto suspect = runners.find(job.runner_name);
      if (suspect != runners.end() && job.seen_at > suspect->second->work.last_idle) runners.erase(suspect);
    }
  }
  return running;
}

}  // namespace

JobSearch::JobSearch(const fleet::Fleet& fleet, Time now)
    : loss_period_(loss_period(fleet.policy, fleet.policy.detect)) {
  std::map<fleet::ScopedName, Suspects> suspects;
  for (const auto& [_, list] : fleet.lists) {
    for (const auto& [name, runner] : list.runners) {
      if (runner.work.unseen_job_began > unseen_job_began_) {
        unseen_job_began_ = runner.work.unseen_job_began;
        unseen_job_ended_ = runner.work.unseen_job_ended;
      }
      if (!runner.offline() || !runner.busy) continue;
      const fleet::ScopedName pool{list.scope, runner.pool};
      if (runner.presence.offline_for < fleet.policy.thresholds(pool).offline_after) suspects[pool][name] = &runner;
    }
  }
  for (auto& [pool, runners] : suspects) {
    const fleet::Thresholds& thresholds = fleet.policy.thresholds(pool);
    const auto lost = static_cast<double>(runners.size());
    const double running = rule_out_known_jobs(fleet, pool, runners, now);
    for (const auto& [_, runner] : runners) {
      // Only a loss that could open an incident is worth the search.
      if (runner->ephemeral && lost < 2 * running * thresholds.lost_share) continue;
      offline_since_ = std::min(offline_since_, runner->presence.offline_since);
      lost_at_ = std::min(lost_at_, runner->presence.offline_since + thresholds.offline_after_in_job());
    }
  }
}

ReadTimes JobSearch::times_after(Time read_at) const {
  ReadTimes times;
  // Half-way, when a wrong flag has had time to pass, and a job that is found can still be confirmed in time.
  if (offline_since_ != never && read_at < offline_since_)
    times.due = {offline_since_ + (lost_at_ - offline_since_) / 2, "a busy runner is offline with no known job"};
  if (read_at < unseen_job_began_)
    times.outcome = {std::max(unseen_job_ended_, read_at + loss_period_ / 2),
                     "a runner has ended a job that was never seen"};
  return times;
}

}  // namespace runnerwatch::github
