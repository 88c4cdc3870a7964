#include "base/collections.h"
#include "base/text.h"
#include "fleet/bulk.h"
#include "fleet/observe.h"

namespace runnerwatch::fleet {
namespace {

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
  static_cast<RunReport&>(run) = {
      .id = job.run, .attempt = job.attempt, .status = "queued", .created = created, .updated = now};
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
  fleet.scopes.at(repo->scope).last_webhook = repo->last_change = now;
  const Duration lead = fleet.github_clock_lead;
  const bool is_old_news = report.completed && *report.completed - lead < now - fleet.job_memory();
  if (is_old_news && !fleet.runs.contains(report.run)) return true;

  Run& run = expect_run(fleet, *repo, report, std::min(report.created - lead, now), now);
  run.hooked = true;
  if (run.commit.empty()) run.commit = std::move(hint.commit);
  const Job* known = find_in(run.jobs, report.id);
  if (known && known->status >= report.status) return true;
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

}  // namespace runnerwatch::fleet
