#include <utility>

#include "base/collections.h"
#include "fleet/observe/observer.h"

namespace runnerwatch::fleet {
namespace {

constexpr Duration shortest_stretch = 7 * one_day;
constexpr int fewest_passes_in_a_stretch = 10;

constexpr std::size_t most_pools_of_a_kind = 4;
// A longer row is one fault, and says no more of how often the job fails.
constexpr int failures_counted_of_a_row = 3;

void record_pass(JobKind& kind, const ScopedName& pool, Time ended) {
  if (kind.recent.passes >= fewest_passes_in_a_stretch && ended - kind.recent.since >= shortest_stretch)
    kind.earlier = std::exchange(kind.recent, {});
  if (kind.recent.passes++ == 0) kind.recent.since = ended;
  kind.recent.failures += std::min(std::exchange(kind.failures_in_a_row, 0), failures_counted_of_a_row);
  if (kind.has_passed_in(pool)) return;
  if (kind.pools.size() == most_pools_of_a_kind) kind.pools.erase(kind.pools.begin());
  kind.pools.push_back(stable_hash(pool.name));
}

JobKind& record_result(Fleet& fleet, const Job& job, bool passed) {
  JobKind& kind = fleet.job_kinds[job.kind];
  kind.last_seen = job.seen_at;
  auto& [newer, older] = kind.latest;
  JobKind::Result& replaced = newer.runner == job.runner_name ? newer : older;
  if (job.ended() >= replaced.at) replaced = {job.runner_name, job.ended(), passed};
  if (older.at > newer.at) std::swap(older, newer);
  return kind;
}

// Whether the last job failed on half or more of the pool's other runners, of those that ran one lately.
bool peers_are_failing(const Fleet& fleet, const Job& job, const Runner& runner) {
  const Time lately = job.ended() - fleet.thresholds(job).failure_window;
  int failing = 0;
  int passing = 0;
  for (const auto& [_, peer] : fleet.list_holding(fleet.repo_of(job), runner.name)->runners) {
    if (&peer == &runner || peer.pool != runner.pool) continue;
    if (!peer.record.failures.empty() && peer.record.failures.back().at >= lately) {
      ++failing;
    } else if (peer.record.last_success >= lately) {
      ++passing;
    }
  }
  return failing > 0 && failing >= passing;
}

// One repository's broken branch fails few of a pool's jobs, but the same ones on every runner. Neither runner's
// failure may count once it is mended.
bool share_failure_with_peer(Fleet& fleet, const Job& job) {
  const auto& latest = fleet.job_kinds.at(job.kind).latest;
  const JobKind::Result& other = latest.at(latest.front().runner == job.runner_name ? 1 : 0);
  if (other.passed || other.at < job.ended() - fleet.thresholds(job).failure_window) return false;
  const RunnerList* list = fleet.list_holding(fleet.repo_of(job), other.runner);
  if (!list) return true;
  for (FailedJob& failure : fleet.lists.at(list->owner).runners.at(other.runner).record.failures)
    failure.peers_failed_too = failure.peers_failed_too || (failure.kind == job.kind && failure.at == other.at);
  return true;
}

}  // namespace

void Observer::note_result(const Job& job) {
  const Time ended = job.ended();
  const bool passed = job.conclusion == "success";
  if (passed) record_pass(record_result(fleet_, job, true), job.pool, ended);
  if (JobKind* kind = job.conclusion == "failure" ? find_in(fleet_.job_kinds, job.kind) : nullptr)
    ++kind->failures_in_a_row;
  Runner* runner = fleet_.runner_of(job);
  if (!runner) return;
  runner->work.last_job_end = std::max(runner->work.last_job_end, ended);
  // Some runners reboot after each job.
  const auto follows_job = [&](Time drop) {
    return drop >= *job.started && drop <= ended + 3 * fleet_.policy.interval;
  };
  std::erase_if(runner->flapping.drops, follows_job);
  if (follows_job(runner->flapping.dropped_at)) runner->flapping.dropped_at = never;
  if (!passed) return;
  runner->record.last_success = std::max(runner->record.last_success, ended);
  const auto is_before = [&](const FailedJob& failure) { return failure.at < ended; };
  if (std::erase_if(runner->record.failures, is_before) > 0) runner->record.earlier_failures = 0;
}

void Observer::note_failure(const Job& job) {
  const bool counts = may_be_the_runners_doing(job, fleet_.policy);
  if (counts) record_result(fleet_, job, false);
  Runner* runner = fleet_.runner_of(job);
  if (!runner || runner->ephemeral || job.ended() < runner->record.last_success) return;
  auto& failures = runner->record.failures;
  const auto known = std::ranges::find(failures, job.id, &FailedJob::id);
  if (known != failures.end()) known->cause = *job.cause;
  if (known != failures.end() && !counts) failures.erase(known);
  if (!counts || known != failures.end()) return;
  failures.insert(
      std::ranges::upper_bound(failures, job.ended(), {}, &FailedJob::at),
      {job.ended(), job.id, job.run, job.kind, *job.cause, job.name, fleet_.repo_of(job).name, job.url,
       share_failure_with_peer(fleet_, job) || peers_are_failing(fleet_, job, *runner), fleet_.repo_of(job).id});
  if (failures.size() <= TrackRecord::most_failures) return;
  failures.erase(failures.begin());
  ++runner->record.earlier_failures;
}

}  // namespace runnerwatch::fleet
