#include "fleet/observe/observer.h"

namespace runnerwatch::fleet {
namespace {

const Repo* repo_named_by(const Fleet& fleet, const RepoReport& report) {
  if (const Repo* known = fleet.repo_with_id(report.id)) return known;
  for (auto named = fleet.repos.begin(); named != fleet.repos.end() && named->first < 0; ++named) {
    if (equal_ignoring_case(named->second.name, report.name)) return &named->second;
  }
  return nullptr;
}

// It stands until the repository's list, or the run itself, is read.
Run& expect_run(Fleet& fleet, const Repo& repo, const JobReport& job, Time created, Time now) {
  const auto [entry, is_new] = fleet.runs.try_emplace(job.run);
  Run& run = entry->second;
  if (!is_new) return run;
  static_cast<RunReport&>(run) = {.id = job.run,
                                  .attempt = job.attempt,
                                  .status = job.started ? "in_progress" : "queued",
                                  .created = created,
                                  .updated = now};
  run.repo = repo.id;
  run.first_seen = run.listed_at = run.changed_at = now;
  run.hidden_from = std::max(created, repo.health.read_at());
  return run;
}

}  // namespace

bool Observer::take_webhook(JobHint hint, Time now) {
  JobReport& report = hint.job;
  const Repo* named = repo_named_by(fleet_, hint.repo);
  if (!named) return false;
  Repo* repo = &own(*named);
  take_identity(*repo, hint.repo);
  fleet_.scopes.at(repo->scope).webhooks.note(now);
  repo->webhooks.note(now);
  repo->last_change = now;
  const Duration lead = fleet_.github_clock_lead;
  const bool is_old_news = report.completed && *report.completed - lead < now - fleet_.job_memory();
  if (is_old_news && !fleet_.runs.contains(report.run)) return true;

  Run& run = expect_run(fleet_, *repo, report, std::min(report.created - lead, now), now);
  const bool is_unlisted = !run.heard_of && !run.from_fork;
  if (is_unlisted || (report.attempt > run.attempt && !run.jobs.contains(report.id))) {
    records_.runs.push_back({.id = run.id,
                             .repo = repo->name,
                             .branch = hint.branch,
                             .attempt = report.attempt,
                             .created = run.created,
                             .updated = now,
                             .workflow_name = report.workflow,
                             .repo_id = repo->lasting_id()});
  }
  run.heard_of = true;
  if (run.commit.empty()) run.commit = std::move(hint.commit);
  const Job* known = find_in(run.jobs, report.id);
  // A job behind an environment is queued, waiting and queued again, and the first two can come in either order.
  if (known && known->status == JobStatus::queued && report.status == JobStatus::queued && known->was_held)
    run.jobs.at(report.id).queued_at = now;
  const bool is_now_held =
      known && known->status == JobStatus::queued && report.status == JobStatus::held && !known->was_held;
  if (known && known->status >= report.status && !is_now_held) return true;
  const auto is_like_it = [&](const auto& entry) {
    return entry.second.status == JobStatus::queued && entry.second.labels == report.labels;
  };
  // Reading the run will say that there is no room.
  if (bulk_of(report) > 0 && fleet_.bulk_of_all_jobs + bulk_of(report) > most_bulk) return true;
  // It is counted when the run is next read.
  if (fleet_.has_deep_queues && !known && report.status == JobStatus::queued &&
      std::ranges::any_of(run.jobs, is_like_it))
    return true;
  // It shows how the job was at some moment since the change, so it confirms no wait and no standing still.
  Time true_at = std::min(report.started.value_or(report.created) - lead, now);
  if (report.status == JobStatus::completed || (known && known->status == JobStatus::held)) true_at = now;
  if (known) true_at = std::max(true_at, known->seen_at);
  take_job(run, std::move(report), true_at);
  return true;
}

// A reading at `at` showed something that happened at `changed`, of which a webhook would have told.
void Observer::audit_webhooks(Repo& repo, Time changed, Time at) {
  const Duration grace = intervals_to_deliver * fleet_.policy.interval;
  const auto missed_it = [&](const Webhooks& webhooks) {
    return changed > webhooks.last + grace / 2 && changed < at - grace;
  };
  if (!repo.has_webhooks() || !missed_it(repo.webhooks)) return;
  repo.webhooks.since = never;
  Webhooks& of_scope = fleet_.scopes.at(repo.scope).webhooks;
  if (!missed_it(of_scope)) return;
  of_scope.since = never;
  for (auto& [_, other] : fleet_.repos) {
    if (other.scope == repo.scope) other.webhooks.since = never;
  }
}

}  // namespace runnerwatch::fleet
