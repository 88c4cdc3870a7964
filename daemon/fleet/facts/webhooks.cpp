#include "fleet/facts/webhooks.h"

#include "base/collections.h"
#include "base/text.h"
#include "fleet/facts/bulk.h"
#include "fleet/observe/observer.h"

namespace runnerwatch::fleet {
namespace {

// Deliveries come a little late.
constexpr int intervals_to_deliver = 2;

Repo* repo_named_by(Fleet& fleet, const RepoReport& report) {
  if (Repo* listed = report.id > 0 ? find_in(fleet.repos, report.id) : nullptr) return listed;
  for (auto entry = fleet.repos.begin(); entry != fleet.repos.end() && entry->first < 0; ++entry) {
    Repo& repo = entry->second;
    if (repo.github_id != report.id && !equal_ignoring_case(repo.name, report.name)) continue;
    observe_identity(repo, report);
    return &repo;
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

bool observe_hint(Fleet& fleet, JobHint hint, Time now) {
  JobReport& report = hint.job;
  Repo* repo = repo_named_by(fleet, hint.repo);
  if (!repo) return false;
  fleet.scopes.at(repo->scope).webhooks.note(now);
  repo->webhooks.note(now);
  repo->last_change = now;
  const Duration lead = fleet.github_clock_lead;
  const bool is_old_news = report.completed && *report.completed - lead < now - fleet.job_memory();
  if (is_old_news && !fleet.runs.contains(report.run)) return true;

  Run& run = expect_run(fleet, *repo, report, std::min(report.created - lead, now), now);
  const bool is_unlisted = !run.heard_of && !run.from_fork;
  if (is_unlisted || (report.attempt > run.attempt && !run.jobs.contains(report.id))) {
    fleet.changed_runs.push_back({.id = run.id,
                                  .repo = repo->name,
                                  .branch = hint.branch,
                                  .attempt = report.attempt,
                                  .created = run.created,
                                  .updated = now,
                                  .workflow_name = report.workflow});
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
  if (bulk_of(report) > 0 && fleet.bulk_of_all_jobs + bulk_of(report) > most_bulk) return true;
  // It is counted when the run is next read.
  if (fleet.has_deep_queues && !known && report.status == JobStatus::queued &&
      std::ranges::any_of(run.jobs, is_like_it))
    return true;
  // It shows how the job was at some moment since the change, so it confirms no wait and no standing still.
  Time true_at = std::min(report.started.value_or(report.created) - lead, now);
  if (report.status == JobStatus::completed || (known && known->status == JobStatus::held)) true_at = now;
  if (known) true_at = std::max(true_at, known->seen_at);
  observe_job(fleet, run, std::move(report), true_at);
  return true;
}

void audit_webhooks(Fleet& fleet, Repo& repo, Time changed, Time at) {
  const Duration grace = intervals_to_deliver * fleet.policy.interval;
  const auto missed_it = [&](const Webhooks& webhooks) {
    return changed > webhooks.last + grace / 2 && changed < at - grace;
  };
  if (!repo.is_hooked() || !missed_it(repo.webhooks)) return;
  repo.webhooks.since = never;
  Webhooks& of_scope = fleet.scopes.at(repo.scope).webhooks;
  if (!missed_it(of_scope)) return;
  of_scope.since = never;
  for (auto& [_, other] : fleet.repos) {
    if (other.scope == repo.scope) other.webhooks.since = never;
  }
}

bool is_hooked(const Fleet& fleet, const Run& run) {
  const Repo& repo = fleet.repos.at(run.repo);
  if (!repo.is_hooked()) return false;
  Time known_at = std::max(run.health.read_at(), run.heard_of ? run.created : long_ago);
  // A start finds too many at work to read at once, so they count as having lost a webhook.
  if (run.created < fleet.started && run.status != "queued") known_at = std::max(known_at, fleet.started);
  return known_at + intervals_to_deliver * fleet.policy.interval >= repo.webhooks.since;
}

bool is_told_in_full(const Run& run) {
  if (!run.completed() || !run.heard_of) return false;
  bool any_failed = false;
  bool has_this_attempt = false;
  for (const auto& [_, job] : run.jobs) {
    if (job.status != JobStatus::completed) return false;
    has_this_attempt = has_this_attempt || job.attempt == run.attempt;
    any_failed = any_failed || (job.attempt == run.attempt && did_not_succeed(job));
  }
  return has_this_attempt && (any_failed || run.conclusion == "success");
}

}  // namespace runnerwatch::fleet
