#include "report/daily_sums.h"

namespace runnerwatch::report {
namespace {

Duration busy_with(const fleet::JobRecord& job) {
  return job.started ? std::max(job.ended - std::max(*job.started, job.queued), Duration{}) : Duration{};
}

void add_failure(DailySums& sums, const fleet::JobRecord& job, int times) {
  if (!job.cause && !fleet::is_no_success(job.conclusion)) return;
  const Duration lasted = std::max(job.ended - job.queued, Duration{});
  // Only a job that was superseded is judged by its wait.
  const bool gave_up = !job.started && job.cause == "superseded";
  const std::int64_t minutes_unserved = gave_up ? std::chrono::ceil<std::chrono::minutes>(lasted).count() : 0;
  sums.failures[{day_of(job.ended), job.pool, job.cause.value_or(""), minutes_unserved}] +=
      {times, times * busy_with(job), times * lasted};
}

}  // namespace

Use& Use::operator+=(const Use& other) {
  jobs += other.jobs;
  failed += other.failed;
  busy += other.busy;
  waits += other.waits;
  return *this;
}

void DailySums::add(const fleet::JobRecord& job) {
  Use& row = use[{day_of(job.ended), job.pool, job.repo, job.workflow, job.repo_id}];
  ++row.jobs;
  row.failed += job.conclusion == "failure" ? 1 : 0;
  add_failure(*this, job, 1);
  if (keeps_each_job) work[{job.pool, job.runs_on}].push_back(to_size(job.queued, job.started, job.ended));
  if (!job.started) return;
  const Duration wait = std::max(*job.started - job.queued, Duration{});
  row.busy += busy_with(job);
  row.waits.count(wait);
  if (keeps_each_job) row.waits.each.push_back(wait);
  if (!job.on_static_runner) return;
  Results& of_runner = results[{day_of(job.ended), job.runner, job.pool}];
  ++of_runner.jobs;
  of_runner.failed += job.conclusion == "failure" ? 1 : 0;
}

void DailySums::change_cause(fleet::JobRecord job, const std::string& cause) {
  add_failure(*this, job, -1);
  job.cause = cause;
  add_failure(*this, job, 1);
}

}  // namespace runnerwatch::report
