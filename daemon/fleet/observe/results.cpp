#include "fleet/history/learning.h"
#include "fleet/observe/observer.h"

namespace runnerwatch::fleet {
namespace {

// A comparison walks all the results, so the more there are, the longer the rest between two.
constexpr std::int64_t results_for_each_interval_of_rest = 3000;
constexpr int most_intervals_of_rest = 4;
// Fewer seldom change anything, and passes show only slowness, which takes hours.
constexpr int failures_that_are_urgent = 5;
constexpr int rests_for_a_few = 8;
constexpr int rests_for_passes = 20;
constexpr Duration longest_rest = 6h;

template <typename Key>
bool may_end_a_fault(const std::map<Key, compare::Faults>& subjects, Key key, const std::string& job) {
  const compare::Faults* faults = find_in(subjects, key);
  const auto may_end = [&](const std::optional<compare::Fault>& fault) {
    return fault && fault->goes_on() && (fault->kinds.bad != 1 || fault->latest.name == job);
  };
  return faults && (may_end(faults->failing) || may_end(faults->slow) || may_end(faults->full_disk));
}

}  // namespace

void Observer::note_end_on_runner(const Job& job) {
  Runner* runner = fleet_.runner_of(job);
  if (!runner) return;
  const Time ended = job.ended();
  runner->work.last_job_end = std::max(runner->work.last_job_end, ended);
  if (job.conclusion == "success") runner->work.last_success = std::max(runner->work.last_success, ended);
  // Some runners reboot after each job.
  const auto follows_job = [&](Time drop) {
    return drop >= *job.started && drop <= ended + 3 * fleet_.policy.interval;
  };
  std::erase_if(runner->flapping.drops, follows_job);
  if (follows_job(runner->flapping.dropped_at)) runner->flapping.dropped_at = never;
}

void Observer::note_result(Id repo, const JobRecord& job, compare::KindKey kind) {
  const auto result = add_result(fleet_, repo, job, kind);
  if (!result) return;
  const compare::Comparison& known = fleet_.comparison;
  const bool may_mend =
      may_end_a_fault(known.runners, result->runner, job.name) || may_end_a_fault(known.pools, result->pool, job.name);
  ++uncompared_.all;
  uncompared_.failures += result->passed() ? 0 : 1;
  uncompared_.telling += !result->passed() || may_mend ? 1 : 0;
  uncompared_.has_proof = uncompared_.has_proof || result->outcome == compare::Outcome::disk_full;
}

void Observer::compare_if_due(Time now) {
  const Duration interval = fleet_.policy.interval;
  const auto size = static_cast<std::int64_t>(fleet_.results.size());
  Duration rest = std::min(interval * size / results_for_each_interval_of_rest, most_intervals_of_rest * interval);
  if (uncompared_.failures < failures_that_are_urgent)
    rest *= uncompared_.telling > 0 ? rests_for_a_few : rests_for_passes;
  if (uncompared_.all == 0) rest = longest_rest;
  if (!uncompared_.has_proof && fleet_.policy.can_wait() && now < fleet_.comparison.at + rest) return;
  uncompared_ = {.has_proof = false};
  trim_results(fleet_, now);
  fleet_.comparison = compare::compare(fleet_.results, now, fleet_.policy.tuning.odds);
}

}  // namespace runnerwatch::fleet
