#include "github/schedule/job_read_times.h"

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

JobSearch::JobSearch(const fleet::Fleet& fleet, Time now) {
  const fleet::Policy& policy = fleet.policy;
  between_searches_ = std::max(loss_period(policy, policy.detect) / 2,
                               lively_repos(fleet, now) * policy.interval / cadence::searched_repos_an_interval);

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
    times.outcome = {std::max(unseen_job_ended_, read_at + between_searches_),
                     "a runner has ended a job that was never seen"};
  return times;
}

using fleet::Job;
using fleet::Run;
using fleet::Runner;

namespace {

Time unread_since(const Run& run) { return std::max(run.health.read_at(), run.hidden_from); }

// One read both finds a job and confirms its wait.
Duration longest_unread(const fleet::Policy& policy) {
  return std::max(policy.interval, policy.shortest(&fleet::Thresholds::queue_wait) + cadence::slack_of_a_wait(policy));
}

// Just before its jobs would have to be read. For a run that is read anyway, only if the list's own turn is near.
Time turn_to_see_end(const fleet::Fleet& fleet, const Run& run) {
  const fleet::Policy& policy = fleet.policy;
  const Time turn = run.created + longest_unread(policy) - cadence::second_look(policy);
  if (fleet::is_taken_for_hosted(fleet, run)) return std::max(turn, run.listed_at + policy.interval);
  return !run.health.tried() && turn > run.listed_at + 2 * discovery_period(policy) / 3 ? turn : never;
}

Time audit_at(const fleet::Fleet& fleet, const Run& run) {
  return std::max(unread_since(run), run.first_seen) + audit_period(fleet.policy);
}

}  // namespace

std::map<fleet::Id, Ends> ends_to_see(const fleet::Fleet& fleet) {
  std::map<fleet::Id, Ends> by_repo;
  for (const auto& [_, run] : fleet.runs) {
    if (run.completed()) continue;
    if (!run.heard_of) {
      if (const Time turn = turn_to_see_end(fleet, run); turn != never) {
        Ends& ends = by_repo[run.repo];
        ends = {std::min(ends.turn, turn), std::min(ends.first_created, run.created)};
      }
      continue;
    }
    Time last_end = long_ago;
    for (const auto& [id, job] : run.jobs)
      last_end = std::max(last_end, job.status == fleet::JobStatus::completed ? job.seen_at : never);
    if (last_end == never || last_end < fleet.repos.at(run.repo).health.read_at() || !is_told_by_webhooks(fleet, run))
      continue;
    // An old one is far down the list.
    if (run.created < last_end - audit_period(fleet.policy) || run.attempt > 1) continue;
    Ends& ends = by_repo[run.repo];
    ends = {std::min(ends.turn, audit_at(fleet, run) - fleet.policy.interval),
            std::min(ends.first_created, run.created)};
  }
  return by_repo;
}

JobReadTimes::JobReadTimes(const fleet::Fleet& fleet, Time now)
    : fleet_(fleet), policy_(fleet.policy), now_(now), longest_unread_(longest_unread(policy_)), search_(fleet, now) {
  for (const auto& [_, run] : fleet_.runs) {
    for (const auto& [id, job] : run.jobs) {
      if (!fleet::waits_for_runner(run, job, now_)) continue;
      const Job*& oldest = oldest_in_queue_[{job.pool.scope, fleet::runs_on(job)}];
      if (!oldest || job.confirmed_wait() > oldest->confirmed_wait()) oldest = &job;
      if (fleet::will_need_a_cause(fleet_, run, job, now_)) repos_with_long_waits_.insert(run.repo);
    }
  }
}

ReadTimes JobReadTimes::for_jobs(const Run& run) const {
  if (fleet::is_taken_for_hosted(fleet_, run)) return for_hosted(run);
  if (run.completed()) return for_completed(run);
  const bool has_webhooks = is_told_by_webhooks(run);
  ReadTimes times = has_webhooks && !is_dormant(run) ? for_audit(run) : for_unseen_jobs(run);
  for (const auto& [_, job] : run.jobs) {
    if (fleet::waits_for_runner(run, job, now_)) times = sooner(times, for_waiting(run, job));
    if (fleet::runs_on_own_runner(run, job, now_))
      times = sooner(times, has_webhooks ? for_running_with_webhooks(run, job) : for_running(run, job));
  }
  times.leeway = leeway_of(run);
  return times;
}

Leeway JobReadTimes::leeway_of(const Run& run) const {
  const bool is_behind_a_queue = repos_with_long_waits_.contains(run.repo);
  if (!run.health.last_success && !is_behind_a_queue) return run.status == "queued" ? Leeway::least : Leeway::ordinary;
  Leeway leeway = is_behind_a_queue ? Leeway::most : Leeway::ordinary;
  for (const auto& [_, job] : run.jobs) {
    if (fleet::waits_for_runner(run, job, now_)) {
      if (&oldest_beside(job) == &job) return Leeway::least;
    } else if (fleet::runs_on_own_runner(run, job, now_)) {
      const Runner* runner = fleet_.runner_of(job);
      if (runner && runner->offline() &&
          job.seen_at < runner->presence.offline_since + fleet_.thresholds(job).offline_after_in_job())
        return Leeway::least;
      leeway = Leeway::ordinary;
    }
  }
  return leeway;
}

const Job& JobReadTimes::oldest_beside(const Job& job) const {
  return *oldest_in_queue_.at({job.pool.scope, fleet::runs_on(job)});
}

// The repository's list shows if it lasts, and it is then taken for hosted no longer.
ReadTimes JobReadTimes::for_hosted(const Run& run) const {
  ReadTimes times;
  if (!run.completed()) {
    const bool is_stuck = run.status == "queued" && run.listed_at > unread_since(run) + cadence::close_enough(policy_);
    if (is_stuck) times.outcome = {run.listed_at, "a run that is usually hosted stays queued"};
    times.precaution = search_.times_after(unread_since(run)).due;
  } else if (run.jobs_outdated() && run.conclusion == "failure") {
    times.precaution = {run.changed_at, "a run that is usually hosted has failed"};
  }
  if (fleet_.is_large()) return times;
  return sooner(times,
                {.spare = run.completed() ? When{std::max(run.changed_at, run.health.read_at() + policy_.interval),
                                                 "a run that is usually hosted has ended"}
                                          : for_unseen_jobs(run).spare});
}

ReadTimes JobReadTimes::for_completed(const Run& run) const {
  // Its jobs may show that one which waits is a ghost, or who serves its labels, or that a starved queue was served.
  const bool has_webhooks = fleet_.repos.at(run.repo).has_webhooks();
  const bool bears_on_a_wait = (repos_with_long_waits_.contains(run.repo) && !has_webhooks) ||
                               std::ranges::any_of(run.jobs, [&](const auto& entry) {
                                 return entry.second.status == fleet::JobStatus::queued &&
                                        entry.second.confirmed_wait() >= fleet_.thresholds(entry.second).queue_wait;
                               });
  const Time turn = run.jobs_outdated() || !run.health.last_success ? std::max(run.changed_at, fleet_.started)
                                                                    : run.health.read_at() + policy_.interval;
  if (fleet::is_told_in_full(run)) return {.spare = {turn, "a webhook may have been lost"}};
  if (bears_on_a_wait) return {.due = {turn, "the run has ended, and bears on a long wait"}};
  // A run that passed, or ended before `failure_window`, can open no incident.
  const bool is_harmless = run.conclusion == "success" || run.updated < now_ - fleet_.job_memory();
  const When when{
      turn, is_harmless ? "the run has ended, and its jobs are to be counted" : "the run has ended without passing"};
  // A start finds so many that they would hold up those that end from then on.
  if (!is_harmless && run.updated >= fleet_.started) return {.outcome = when};
  if (has_webhooks) return {.spare = when};
  return is_harmless && run.updated >= fleet_.started ? ReadTimes{.counting = when} : ReadTimes{.precaution = when};
}

// A job that waits on others appears without any change to its run.
ReadTimes JobReadTimes::for_unseen_jobs(const Run& run) const {
  const Time read_at = run.health.read_at();
  if (is_dormant(run)) return {{read_at + cadence::dormant_factor * longest_unread_, "a dormant run may have woken"}};
  const Time blind_since = unread_since(run);
  ReadTimes times{.due = {blind_since + longest_unread_, "a job may have been queued unseen"},
                  .spare = {read_at + cadence::relaxed(policy_), "gauges"}};
  if (!run.health.last_success || read_at < run.hidden_from) {
    times.spare = {std::max(run.changed_at, fleet_.started), "the run is new"};
    times.precaution = {blind_since + loss_period(policy_, policy_.detect), "an unseen job may have lost its runner"};
    if (run.status == "queued" && run.listed_at > blind_since + cadence::close_enough(policy_))
      times.precaution = {run.listed_at, "none of the run's jobs has started"};
  } else if (run.jobs_outdated()) {
    times.spare = {run.changed_at, "the run has changed"};
  }
  const bool unread = !run.health.last_success;
  if (unread && (run.created < fleet_.started || repos_with_long_waits_.contains(run.repo)))
    times.due =
        sooner(times.due, {std::max(run.first_seen, fleet_.started), "the run may hold or explain a long wait"});
  return unread || has_queued_job(run) ? sooner(times, search_.times_after(blind_since)) : times;
}

ReadTimes JobReadTimes::for_audit(const Run& run) const {
  constexpr const char* why = "a webhook may have been lost";
  ReadTimes times{.due = {audit_at(fleet_, run), why}, .spare = {unread_since(run) + longest_unread_, why}};
  if (!run.health.last_success && run.created < fleet_.started && run.first_seen >= fleet_.started)
    times.precaution = {run.first_seen, "the run may hold or explain a long wait"};
  return has_queued_job(run) ? sooner(times, search_.times_after(unread_since(run))) : times;
}

ReadTimes JobReadTimes::for_waiting(const Run& run, const Job& job) const {
  const Time read_at = run.health.read_at();
  const Time deadline = job.queued_at + fleet_.thresholds(job).queue_wait;
  const When next = deadline > read_at ? When{deadline, "a job's queue_wait ends"}
                                       : When{read_at + cadence::relaxed(policy_), "a starved job may have started"};
  // Once a queue is starved, its oldest job speaks for it, however many pile up behind.
  const Job& oldest = oldest_beside(job);
  const bool spoken_for = &oldest != &job && oldest.confirmed_wait() >= fleet_.thresholds(oldest).queue_wait &&
                          !fleet_.runs.at(oldest.run).health.failure;
  if (!is_told_by_webhooks(run))
    return {.due = spoken_for ? When{} : next,
            .precaution = next,
            .spare = {read_at + policy_.interval, "a job is waiting"}};
  // Before the wait brings on the reads that find its cause.
  const When check{deadline - cadence::relaxed(policy_), "the webhook of a job's start may have been lost"};
  const bool is_unconfirmed = job.seen_at < check.at - cadence::relaxed(policy_) && read_at < check.at;
  return {.due = spoken_for ? When{} : sooner(next, is_unconfirmed ? check : When{}), .spare = next};
}

// Is the runner lost in mid-job, or has the job simply ended?
ReadTimes JobReadTimes::for_running(const Run& run, const Job& job) const {
  const Time read_at = std::max(run.health.read_at(), run.health.last_success ? long_ago : job.seen_at);
  const fleet::Thresholds& thresholds = fleet_.thresholds(job);
  const Runner* runner = fleet_.runner_of(job);
  if (runner && runner->offline()) {
    constexpr const char* why = "a job's runner is offline";
    const Time lost_by = runner->presence.offline_since + thresholds.offline_after_in_job();
    return {
        .due = job.seen_at < lost_by ? When{std::max(lost_by, read_at + cadence::second_look(policy_)), why} : When{},
        .outcome = {read_at + cadence::relaxed(policy_), why},
        .precaution = {read_at + policy_.interval, why}};
  }
  const When in_time{read_at + loss_period(policy_, thresholds), "a job may have lost its runner"};
  // One static runner is an incident, where ephemeral ones need a share.
  if (!job.runner_ephemeral) return {.outcome = in_time};
  if (!runner && job.runner_listed && job.runner_missing_since != never) {
    // The first look is put off, since a runner that is gone has nearly always finished.
    const Time lost_by = std::min(job.runner_missing_since, read_at) + thresholds.offline_after_in_job();
    return {.precaution = {std::max(lost_by, read_at + policy_.interval), "a job's runner has left the list"}};
  }
  // One that is still at work is still at this job.
  if (runner && runner->busy && runner->absences == 0) return {};
  return {.precaution = in_time};
}

// A webhook will tell of the job's end, so it is read only if its runner says otherwise.
ReadTimes JobReadTimes::for_running_with_webhooks(const Run& run, const Job& job) const {
  const Runner* runner = fleet_.runner_of(job);
  if (runner && runner->offline()) {
    const ReadTimes times = for_running(run, job);
    return {.due = times.due, .spare = times.outcome};
  }
  const Time last_sign = std::max(*job.started, job.last_step.value_or(long_ago)) + policy_.interval;
  const bool has_left_it =
      runner ? std::max(runner->work.last_idle, runner->work.last_work) > last_sign : job.runner_listed;
  if (!has_left_it) return {};
  const ReadTimes times = for_running(run, job);
  return {.outcome = sooner(times.outcome, times.precaution)};
}

When JobReadTimes::for_status(const Run& run) const {
  if (run.completed()) return {};
  const bool off_the_list = run.listed_at < fleet_.repos.at(run.repo).health.read_at() - policy_.interval;
  const int factor = is_told_by_webhooks(run) ? cadence::audit_factor : 1;
  const Duration period = discovery_period(policy_) * (is_dormant(run) ? cadence::dormant_factor : factor);
  When due;
  if (off_the_list) due = {run.listed_at + period + policy_.interval, "the newest runs no longer reach it"};
  // A job still queued in a run that has completed is a ghost, which must be known by its deadline.
  for (const auto& [_, job] : run.jobs) {
    if (!fleet::waits_for_runner(run, job, now_)) continue;
    const Time check_by = job.queued_at + fleet_.thresholds(job).queue_wait - policy_.interval;
    const Time lately = check_by - cadence::close_enough(policy_);
    // Most have started long before, which only the next read of the jobs will show.
    const bool matters = off_the_list || job.seen_at >= lately;
    if (matters && &oldest_beside(job) == &job && run.listed_at < lately)
      due = sooner(due, {std::max(check_by, job.seen_at), "its waiting job may be a ghost"});
  }
  return due;
}

bool JobReadTimes::is_told_by_webhooks(const Run& run) const {
  return fleet::is_told_by_webhooks(fleet_, run) && gets_webhooks(fleet_, fleet_.repos.at(run.repo).scope, now_);
}

// Some runs stay unfinished for weeks with nothing to do.
bool JobReadTimes::is_dormant(const Run& run) const {
  return run.health.last_success && now_ - run.updated > one_day &&
         std::ranges::none_of(run.jobs,
                              [&](const auto& entry) { return fleet::is_unfinished(run, entry.second, now_); });
}

}  // namespace runnerwatch::github
