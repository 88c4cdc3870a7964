#include "fleet/history/backfill.h"

#include "fleet/blame/verdict.h"
#include "fleet/facts/matrix.h"

namespace runnerwatch::fleet {

void take_past_jobs(Fleet& fleet, Run& run, const std::vector<JobReport>& listing) {
  const Repo& repo = fleet.repos.at(run.repo);
  for (const JobReport& report : listing) {
    Job job{report};
    shift_to_our_clock(job, fleet.github_clock_lead);
    job.run = run.id;
    job.labels = without_own_run(fleet, run, job, job.created);
    job.seen_at = job.queued_at = job.created;
    const bool asked_for_a_runner = job.started || (did_not_succeed(job) && !job.labels.empty());
    if (job.status != JobStatus::completed || !asked_for_a_runner || is_copy(run, job) || is_hosted(fleet, repo, job))
      continue;
    place_past_job(fleet, repo, job);
    run.jobs.emplace(report.id, std::move(job));
  }
  time_legs_from_their_turns(fleet, run);
}

void record_past_jobs(Fleet& fleet, const Run& run) {
  for (const auto& [id, job] : run.jobs) {
    std::optional<std::string> cause;
    if (run.clues.contains(id)) {
      const judge::Verdict verdict = verdict_on(run, job, "", fleet.policy);
      const bool is_cleared = verdict.blame == judge::Blame::infrastructure || verdict.blame == judge::Blame::external;
      if (is_cleared && verdict.is_sure) cause = verdict.cause;
    }
    const Repo& repo = fleet.repos.at(run.repo);
    learn_from(fleet, repo.scope, fleet.finished.emplace_back(record_of(repo, run, job, std::move(cause))),
               kind_of(repo.id, job));
  }
}

std::map<std::string, Filling> fillings(const Fleet& fleet) {
  std::map<std::string, Filling> found;
  std::map<std::string, Time> oldest_runs;
  for (const auto& [_, repo] : fleet.repos) {
    Filling& filling = found[repo.scope];
    filling.unread_runs += repo.unfilled.unread_runs;
    Time& oldest = oldest_runs.try_emplace(repo.scope, never).first->second;
    oldest = std::min(oldest, repo.unfilled.oldest_run);
    if (repo.unfilled.from != never)
      filling.from = std::min(filling.from, repo.unfilled.from - fleet.github_clock_lead);
  }
  // A day or more before a scope's oldest run may have been deleted, and must not pass for idle.
  for (const auto& [scope, oldest] : oldest_runs) {
    Time& from = found[scope].from;
    if (oldest != never && from != never && oldest - from >= one_day) from = oldest - fleet.github_clock_lead;
  }
  for (const auto& [_, repo] : fleet.repos) {
    if (repo.health.refused() || (repo.looked_at != never && !repo.unfilled.remains())) continue;
    Filling& filling = found[repo.scope];
    filling.from = repo.looked_at == never ? never : std::max(filling.from, repo.unfilled.to - fleet.github_clock_lead);
    filling.goes_on = fleet.policy.fill_history > 0s;
  }
  return found;
}

}  // namespace runnerwatch::fleet
