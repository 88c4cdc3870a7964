#include "github/job_turns.h"

#include "fleet/jobs.h"
#include "github/watch.h"

namespace runnerwatch::github {

using fleet::Job;
using fleet::Run;
using fleet::Runner;

JobTurns::JobTurns(const fleet::Fleet& fleet, Time now)
    : fleet_(fleet),
      now_(now),
      interval_(fleet.policy.interval),
      // One read both finds a job and confirms its wait. The rest of the promised 2 intervals is for finding the cause.
      longest_unread_(std::max(interval_, fleet.policy.shortest(&fleet::Thresholds::queue_wait) + 3 * interval_ / 4)),
      search_(fleet, now) {
  for (const auto& [_, run] : fleet_.runs) {
    for (const auto& [id, job] : run.jobs) {
      if (!fleet::waits_for_runner(run, job, now_)) continue;
      const Job*& oldest = oldest_in_queue_[{job.pool.scope, fleet::runs_on(job)}];
      if (!oldest || job.confirmed_wait() > oldest->confirmed_wait()) oldest = &job;
      if (fleet::will_need_a_cause(fleet_, run, job, now_)) repos_with_long_waits_.insert(run.repo);
    }
  }
}

Turn JobTurns::for_jobs(const Run& run) const {
  if (run.completed()) return for_completed(run);
  Turn turn = for_unseen_jobs(run);
  for (const auto& [_, job] : run.jobs) {
    if (fleet::waits_for_runner(run, job, now_)) turn = sooner(turn, for_waiting(run, job));
    if (fleet::runs_on_own_runner(run, job, now_)) turn = sooner(turn, for_running(run, job));
  }
  if (run.hooked && gets_webhooks(fleet_, fleet_.repos.at(run.repo).scope, now_)) turn.wanted = never;
  return turn;
}

Turn JobTurns::for_completed(const Run& run) const {
  // Its jobs may show that one which waits is a ghost, or who serves its labels, or that a starved queue was served.
  const bool bears_on_a_wait =
      repos_with_long_waits_.contains(run.repo) || std::ranges::any_of(run.jobs, [&](const auto& entry) {
        return entry.second.status == fleet::JobStatus::queued &&
               entry.second.confirmed_wait() >= fleet_.thresholds(entry.second).queue_wait;
      });
  const Time turn = run.jobs_outdated() || !run.health.last_success ? std::max(run.changed_at, fleet_.started)
                                                                    : run.health.read_at() + interval_;
  if (bears_on_a_wait) return {.due = turn};
  // A run that passed, or ended before `failure_window`, can open no incident, and only fills in the counts.
  if (run.conclusion == "success" || run.updated < now_ - fleet_.job_memory()) return {.precaution = turn};
  return {.outcome = turn};
}

// A job that waits on others appears without any change to its run.
Turn JobTurns::for_unseen_jobs(const Run& run) const {
  const Time read_at = run.health.read_at();
  if (is_dormant(run)) return {read_at + 12 * longest_unread_};
  const Time blind_since = std::max(read_at, run.hidden_from);
  Turn turn{.due = blind_since + longest_unread_, .wanted = read_at + 4 * interval_};
  if (run.hooked && gets_webhooks(fleet_, fleet_.repos.at(run.repo).scope, now_)) {
    turn = {.due = blind_since + 3 * longest_unread_, .precaution = turn.due};
  } else if (!run.health.last_success || read_at < run.hidden_from) {
    turn.wanted = std::max(run.changed_at, fleet_.started);
    turn.precaution = blind_since + loss_period(fleet_.policy, fleet_.policy.detect);
    // None of its jobs has started.
    if (run.status == "queued" && run.listed_at > blind_since + 2 * interval_) turn.precaution = run.listed_at;
  } else if (run.jobs_outdated()) {
    turn.wanted = run.changed_at;
  }
  const bool unread = !run.health.last_success;
  if (unread && (run.created < fleet_.started || repos_with_long_waits_.contains(run.repo)))
    turn.due = std::min(turn.due, std::max(run.first_seen, fleet_.started));
  const bool may_have_started_one = unread || std::ranges::any_of(run.jobs, [](const auto& job) {
                                      return job.second.status == fleet::JobStatus::queued;
                                    });
  if (!may_have_started_one) return turn;
  return sooner(turn, search_.turn_after(blind_since));
}

Turn JobTurns::for_waiting(const Run& run, const Job& job) const {
  const Time read_at = run.health.read_at();
  const Time deadline = job.queued_at + fleet_.thresholds(job).queue_wait;
  const Time next = deadline > read_at ? deadline : read_at + 4 * interval_;
  // Once a queue is starved, its oldest job speaks for it, however many pile up behind.
  const Job& oldest = *oldest_in_queue_.at({job.pool.scope, fleet::runs_on(job)});
  const bool spoken_for = &oldest != &job && oldest.confirmed_wait() >= fleet_.thresholds(oldest).queue_wait &&
                          !fleet_.runs.at(oldest.run).health.failure;
  return {.due = spoken_for ? never : next, .precaution = next, .wanted = read_at + interval_};
}

// Is the runner lost in mid-job, or has the job simply ended?
Turn JobTurns::for_running(const Run& run, const Job& job) const {
  const Time read_at = std::max(run.health.read_at(), run.health.last_success ? long_ago : job.seen_at);
  const fleet::Thresholds& thresholds = fleet_.thresholds(job);
  const Runner* runner = fleet_.runner_of(job);
  if (runner && runner->offline()) {
    const Time lost_by = runner->offline_since + thresholds.offline_after_in_job();
    return {.due = job.seen_at < lost_by ? std::max(lost_by, read_at + interval_ / 2) : never,
            .outcome = read_at + 4 * interval_,
            .precaution = read_at + interval_};
  }
  // Its end, too, may tell of a lost runner. One static runner is an incident, where ephemeral ones need a share.
  if (!job.runner_ephemeral) return {.outcome = read_at + loss_period(fleet_.policy, thresholds)};
  if (run.hooked && gets_webhooks(fleet_, fleet_.repos.at(run.repo).scope, now_)) return {};
  if (!runner && job.runner_listed) {
    // The first look is put off, since a runner that is gone has nearly always finished.
    const Time lost_by = std::min(job.runner_missing_since, read_at) + thresholds.offline_after_in_job();
    return {.precaution = job.runner_missing_since == never ? read_at + loss_period(fleet_.policy, thresholds)
                                                            : std::max(lost_by, read_at + interval_)};
  }
  // One that is still at work is still at this job.
  if (runner && runner->busy && runner->absences == 0) return {};
  return {.precaution = read_at + loss_period(fleet_.policy, thresholds)};
}

Turn JobTurns::for_status(const Run& run) const {
  if (run.completed()) return {};
  // A run that the repository's list no longer reaches is asked for by id.
  const bool off_the_list = run.listed_at < fleet_.repos.at(run.repo).health.read_at() - interval_;
  Turn turn;
  if (off_the_list) turn.due = run.listed_at + discovery_period(fleet_.policy) * (is_dormant(run) ? 12 : 1) + interval_;
  // A job still queued in a run that has completed is a ghost, which must be known by its deadline.
  for (const auto& [_, job] : run.jobs) {
    if (!fleet::waits_for_runner(run, job, now_)) continue;
    const Time check_by = job.queued_at + fleet_.thresholds(job).queue_wait - interval_;
    // Most have started long before, which only the next read of the jobs will show.
    const bool matters = off_the_list || job.seen_at >= check_by - 2 * interval_;
    const bool is_oldest = oldest_in_queue_.at({job.pool.scope, fleet::runs_on(job)}) == &job;
    if (matters && is_oldest && run.listed_at < check_by - 2 * interval_)
      turn.due = std::min(turn.due, std::max(check_by, job.seen_at));
  }
  return turn;
}

// Some runs stay unfinished for weeks with nothing to do.
bool JobTurns::is_dormant(const Run& run) const {
  return run.health.last_success && now_ - run.updated > one_day &&
         std::ranges::none_of(run.jobs,
                              [&](const auto& entry) { return fleet::is_unfinished(run, entry.second, now_); });
}

}  // namespace runnerwatch::github
