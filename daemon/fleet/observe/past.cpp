#include "fleet/facts/matrix.h"
#include "fleet/history/backfill.h"
#include "fleet/history/learning.h"
#include "fleet/observe/observer.h"

namespace runnerwatch::fleet {

void Observer::place_past_jobs(Run& run, const std::vector<JobReport>& listing) {
  const Repo& repo = fleet_.repos.at(run.repo);
  for (const JobReport& report : listing) {
    Job job{report};
    shift_to_our_clock(job, fleet_.github_clock_lead);
    job.run = run.id;
    job.labels = without_own_run(fleet_, run, job, job.created);
    job.seen_at = job.queued_at = job.created;
    const bool asked_for_a_runner = job.started || (did_not_succeed(job) && !job.labels.empty());
    if (job.status != JobStatus::completed || !asked_for_a_runner || is_copy(run, job) || is_hosted(fleet_, repo, job))
      continue;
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
  }
}

}  // namespace runnerwatch::fleet
