#include "fleet/track_record.h"

#include <fmt/format.h>

#include "base/collections.h"
#include "fleet/jobs.h"

namespace runnerwatch::fleet {
namespace {

constexpr std::size_t most_failures_kept = 20;

JobKind& record_result(Fleet& fleet, const Job& job, bool passed) {
  JobKind& kind = fleet.job_kinds[kind_of(fleet, job)];
  kind.last_seen = job.seen_at;
  auto& [newer, older] = kind.latest;
  JobKind::Result& replaced = newer.runner == job.runner_name ? newer : older;
  if (job.ended() >= replaced.at) replaced = {job.runner_name, job.ended(), passed};
  if (older.at > newer.at) std::swap(older, newer);
  return kind;
}

// A cancellation says nothing of the runner, and a lost runner has an incident of its own.
bool may_be_the_runners_doing(const Job& job) {
  using enum JobCause;
  return holds(std::array{disk_full, timed_out, killed, job_failed}, *job.cause) ||
         (job.cause == unknown && job.conclusion == "failure");
}

// Whether the last job failed on half or more of the pool's other runners, of those that ran one lately.
bool peers_are_failing(const Fleet& fleet, const Job& job, const Runner& runner) {
  const Time lately = job.ended() - fleet.thresholds(job).failure_window;
  int failing = 0;
  int passing = 0;
  for (const auto& [_, peer] : fleet.list_holding(fleet.repo_of(job), runner.name)->runners) {
    if (&peer == &runner || peer.pool != runner.pool) continue;
    if (!peer.failures.empty() && peer.failures.back().at >= lately) {
      ++failing;
    } else if (peer.last_success >= lately) {
      ++passing;
    }
  }
  return failing > 0 && failing >= passing;
}

}  // namespace

JobKindKey kind_of(const Fleet& fleet, const Job& job) {
  return std::hash<std::string>()(fmt::format("{}\n{}\n{}", fleet.runs.at(job.run).repo, job.workflow, job.name));
}

void record_end(Fleet& fleet, const Job& job) {
  const Time ended = job.ended();
  const bool passed = job.conclusion == "success";
  if (passed) {
    JobKind& kind = record_result(fleet, job, true);
    kind.longest = std::max(kind.longest, ended - *job.started);
    ++kind.passes;
  }
  Runner* runner = fleet.runner_of(job);
  if (!runner) return;
  runner->last_job_end = std::max(runner->last_job_end, ended);
  // Some runners reboot after each job.
  const auto follows_job = [&](Time drop) { return drop >= *job.started && drop <= ended + 3 * fleet.policy.interval; };
  std::erase_if(runner->drops, follows_job);
  if (follows_job(runner->dropped_at)) runner->dropped_at = never;
  if (!passed) return;
  runner->last_success = std::max(runner->last_success, ended);
  const auto is_before = [&](const FailedJob& failure) { return failure.at < ended; };
  if (std::erase_if(runner->failures, is_before) > 0) runner->earlier_failures = 0;
}

void record_failure(Fleet& fleet, const Job& job) {
  if (!may_be_the_runners_doing(job)) return;
  record_result(fleet, job, false);
  Runner* runner = fleet.runner_of(job);
  if (!runner || runner->ephemeral || job.ended() < runner->last_success) return;
  auto& failures = runner->failures;
  // After a crash the stored runner can be ahead of the stored run, whose end is then read again.
  if (std::ranges::count(failures, job.id, &FailedJob::id) > 0) return;
  failures.insert(std::ranges::upper_bound(failures, job.ended(), {}, &FailedJob::at),
                  {job.ended(), job.id, job.run, kind_of(fleet, job), *job.cause, job.name, fleet.repo_of(job).name,
                   job.url, peers_are_failing(fleet, job, *runner)});
  if (failures.size() <= most_failures_kept) return;
  failures.erase(failures.begin());
  ++runner->earlier_failures;
}

void add_to_history(Fleet& fleet, const Job& job) {
  fleet.finished.push_back({job.id, job.pool, runs_on(job), fleet.repo_of(job).name, job.queued_at, job.started,
                            job.ended(), job.conclusion, job.cause});
}

bool peers_pass(const Fleet& fleet, JobKindKey kind, const std::string& runner_name) {
  const JobKind* known = find_in(fleet.job_kinds, kind);
  return known && known->latest.at(known->latest.front().runner == runner_name ? 1 : 0).passed;
}

}  // namespace runnerwatch::fleet
