#include "fleet/history/learning.h"
#include "fleet/observe/observer.h"

namespace runnerwatch::fleet {
namespace {

// `created` includes the time that a job was held, so such a job is timed from when it was first seen free.
void time_the_wait(Job& job, JobStatus before, Time at) {
  if (job.status == JobStatus::held) job.was_held = true;
  if (!job.was_held) {
    job.queued_at = job.created;
  } else if (before == JobStatus::held) {
    job.queued_at = at;
  }
}

void link_to_runner(Fleet& fleet, const Repo& repo, Job& job) {
  const RunnerList* list = fleet.list_holding(repo, job.runner_name);
  if (!list) {
    if (auto pool = note_job_of_departed_runner(fleet, repo, job); pool && !job.runner_listed) {
      job.runner_listed = true;
      job.pool = std::move(*pool);
    }
    if (job.runner_listed) job.runner_missing_since = std::min(job.runner_missing_since, job.seen_at);
    return;
  }
  Runner& runner = *fleet.runner_of(job);
  const bool first_link = !job.runner_listed;
  job.runner_listed = true;
  // A job that ended before the runner was first seen may have run on an earlier version.
  if (first_link && list->gives_versions && job.completed.value_or(never) >= runner.first_seen)
    job.runner_version = runner.version;
  note_work(runner, std::max(*job.started, job.last_step.value_or(long_ago)));
  // Only success proves that the runner was there at the end: GitHub ends a lost runner's job by itself.
  if (job.conclusion == "success" && job.completed) note_work(runner, *job.completed);
  job.runner_missing_since = runner.presence.offline_since;
  note_job(runner, job);
  place_job(fleet, *list, runner, job);
  if (runner.ephemeral && runner.absences > 0 && job.status == JobStatus::completed) {
    RunnerList& holder = fleet.lists.at(list->owner);
    note_departure(holder, runner, job.seen_at);
    holder.runners.erase(job.runner_name);
  }
}

void report_events(std::vector<JobEvent>& events, const Fleet& fleet, const Run& run, Job& job, bool just_started) {
  if (job.ended() < std::max(fleet.started, fleet.met_anew_from(run))) return;
  if (just_started && *job.started >= fleet.started) {
    events.push_back({JobEvent::Kind::started, queue_pool(fleet, fleet.repos.at(run.repo), job), runs_on(job),
                      std::max(*job.started - job.queued_at, Duration{})});
  }
  if (job.status != JobStatus::completed) return;
  const auto worked = job.started ? std::optional(std::max(job.ended() - *job.started, Duration{})) : std::nullopt;
  events.push_back({JobEvent::Kind::completed, job.pool, job.conclusion, worked});
  job.cause_is_uncounted = did_not_succeed(job);
}

void note_who_serves(Fleet& fleet, const Repo& repo, Job& job) {
  if (!job.runner_listed) job.pool = queue_pool(fleet, repo, job);
  job.hosted = is_hosted(fleet, repo, job);
  if (job.hosted && ran_on_larger_runner(job)) note_larger_runner(fleet.orgs.at(repo.org_list), job.labels.joined());
}

// Skipped jobs and test reports are listed as jobs, but never asked for a runner.
bool asked_for_a_runner(const Job& job, bool was_in_queue) {
  if (job.started || job.status == JobStatus::queued) return true;
  return did_not_succeed(job) && (!job.labels.empty() || was_in_queue);
}

}  // namespace

void Observer::take_end(Run& run, Job& job, Time at) {
  const bool is_met_again = run.attempt > job.attempt && job.ended() < fleet_.met_anew_from(run);
  const bool still_counts = job.cause_is_uncounted || job.ended() >= at - fleet_.thresholds(job).failure_window;
  if (did_not_succeed(job) && (still_counts || (fleet_.policy.can_wait() && !is_met_again)))
    job.awaits_diagnosis = true;
  revise_verdict(job);
  if (!is_met_again) learn_from(fleet_, fleet_.repos.at(run.repo).scope, records_.jobs.back(), job.kind);
  if (job.started) note_end_on_runner(job);
  if (job.started && job.conclusion == "success" && job.attempt > 1) {
    for (auto& [_, earlier] : run.jobs) {
      if (earlier.cause && earlier.name == job.name) revise_verdict(earlier);
    }
  }
}

void Observer::take_job(const Run& known, JobReport report, Time at) {
  Run& run = own(known);
  shift_to_our_clock(report, fleet_.github_clock_lead);
  const bool copy = !run.jobs.contains(report.id) && is_copy(run, report);
  const auto [entry, is_new] = run.jobs.try_emplace(report.id);
  Job& job = entry->second;
  if (!is_new && (at < job.seen_at || job.status == JobStatus::completed)) return;
  if (job.started && !report.started) {
    if (report.status != JobStatus::completed) return;
    // A lost runner's job can end with no runner named.
    report.started = job.started;
    report.runner_name = job.runner_name;
    report.runner_id = job.runner_id;
  }
  report.labels = without_own_run(fleet_, run, report, at);

  const JobStatus before = job.status;
  const bool just_started = report.started && !job.started;
  fleet_.bulk_of_all_jobs += bulk_of(report) - std::min(bulk_of(report), bulk_of(job));
  static_cast<JobReport&>(job) = std::move(report);
  job.run = run.id;
  job.seen_at = at;
  job.copy = copy;
  time_the_wait(job, before, at);

  const Repo& repo = fleet_.repos.at(run.repo);
  const bool was_in_queue = before == JobStatus::queued && !job.hosted;
  if (job.started && job.kind == 0) job.kind = kind_of(repo.id, job);
  note_who_serves(fleet_, repo, job);
  if (const int unread = job.hosted ? 0 : note_self_hosted_job(fleet_, run); unread > 0)
    records_.unread.push_back({repo.scope, at, unread});
  if (job.hosted && was_in_queue) note_in_queue_history(fleet_, repo, job, just_started);
  if (job.hosted || job.copy || !asked_for_a_runner(job, was_in_queue)) return;
  if (job.started) link_to_runner(fleet_, repo, job);
  if (job.started && !job.runner_listed) place_job_of_unlisted_runner(fleet_, repo, job);
  if (!job.started && job.status == JobStatus::completed)
    job.pool = pool_that_could_run(fleet_, repo.scope, job.labels);
  note_in_queue_history(fleet_, repo, job, just_started);
  report_events(events_, fleet_, run, job, just_started);
  if (job.status != JobStatus::completed) return;
  take_end(run, job, at);
}

void Observer::link_if_listed(Job& job) {
  if (fleet_.runner_of(job)) link_to_runner(fleet_, fleet_.repo_of(job), job);
}

void Observer::take_jobs(const Run& known, const std::vector<JobReport>& listing, Time at) {
  Run& run = own(known);
  run.jobs.reserve(listing.size());
  for (const JobReport& report : listing) {
    const Time changed = report.completed.value_or(report.started.value_or(report.created));
    audit_webhooks(fleet_.repos.at(run.repo), changed - fleet_.github_clock_lead, at);
    take_job(run, report, at);
  }
  if (run.completed() && run.jobs_outdated()) note_read_run(fleet_, run);
  run.health.succeed(at);
  fleet_.scopes.at(fleet_.repos.at(run.repo).scope).job_lists.succeed(at);
}

void Observer::take_failure_of_jobs(const Run& known, const Failure& failure, Time at) {
  Run& run = own(known);
  const Repo& repo = fleet_.repos.at(run.repo);
  // A 404 can also mean a lost permission; if the repository has answered since, the run was deleted.
  const bool deleted = failure.trouble == Trouble::not_found && repo.health.read_at() > run.health.failing_since &&
                       run.listed_at < run.health.failing_since;
  if (deleted) {
    fleet_.runs.erase(fleet_.runs.find(run.id));
    return;
  }
  Scope& scope = fleet_.scopes.at(repo.scope);
  // One completed run may be broken by itself. It takes a second, with no success between, to show more than that.
  const bool spreads =
      !failure.is_refusal() && !run.health.failure && scope.last_job_list_failure > scope.job_lists.read_at();
  run.health.fail(failure, at);
  scope.last_job_list_failure = at;
  if (spreads || (!run.completed() && (!failure.is_refusal() || run.listed_at > run.health.failing_since)))
    scope.job_lists.fail(failure, at);
}

void Observer::take_deletion_of_job(const Run& run, Id job) {
  own(run).jobs.erase(job);
  own(run).clues.erase(job);
}

void Observer::place_past_jobs(Run& run, const std::vector<JobReport>& listing) {
  const Repo& repo = fleet_.repos.at(run.repo);
  for (const JobReport& report : listing) {
    Job job{report};
    shift_to_our_clock(job, fleet_.github_clock_lead);
    job.run = run.id;
    job.labels = without_own_run(fleet_, run, job, job.created);
    job.seen_at = job.queued_at = job.created;
    if (job.status != JobStatus::completed || !asked_for_a_runner(job, false) || is_copy(run, job)) continue;
    job.pool = queue_pool(fleet_, repo, job);
    if (is_hosted(fleet_, repo, job)) continue;
    place_past_job(fleet_, repo, job);
    run.jobs.emplace(report.id, std::move(job));
  }
  time_legs_from_their_turns(fleet_, run);
}

void Observer::record_past_jobs(const Run& run) {
  const Repo& repo = fleet_.repos.at(run.repo);
  for (const auto& [id, job] : run.jobs) {
    const JobRecord& record = records_.jobs.emplace_back(record_of_past_job(fleet_, run, job));
    learn_from(fleet_, repo.scope, record, kind_of(repo.id, job));
    note_result(repo.id, record, kind_of(repo.id, job));
  }
}

}  // namespace runnerwatch::fleet
