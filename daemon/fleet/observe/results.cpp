#include "fleet/history/learning.h"
#include "fleet/observe/observer.h"

namespace runnerwatch::fleet {
namespace {

// Only slowness shows in passes, and that takes hours.
constexpr int intervals_between_comparisons = 60;
// A comparison walks all the results, so a busy fleet has fewer.
constexpr std::int64_t results_for_each_interval_of_rest = 3000;
constexpr int most_intervals_of_rest = 4;

template <typename Key>
bool is_in_doubt(const std::map<Key, compare::Faults>& subjects, Key key) {
  const compare::Faults* faults = find_in(subjects, key);
  const auto is_open = [](const std::optional<compare::Fault>& fault) { return fault && !fault->is_over; };
  return faults && (is_open(faults->failing) || is_open(faults->slow) || is_open(faults->full_disk));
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
  const bool is_telling =
      !result->passed() || is_in_doubt(known.runners, result->runner) || is_in_doubt(known.pools, result->pool);
  news_ = std::max(news_, is_telling ? News::telling : News::routine);
  if (result->outcome == compare::Outcome::disk_full) news_ = News::proof;
}

void Observer::compare_if_due(Time now) {
  const Duration interval = fleet_.policy.interval;
  const auto size = static_cast<std::int64_t>(fleet_.results.size());
  Duration rest = std::min(interval * size / results_for_each_interval_of_rest, most_intervals_of_rest * interval);
  if (news_ == News::routine) rest = rest * intervals_between_comparisons / most_intervals_of_rest;
  if (news_ == News::none) rest = one_day / 4;
  if (news_ != News::proof && fleet_.policy.can_wait() && now < fleet_.comparison.at + rest) return;
  news_ = News::none;
  trim_results(fleet_, now);
  fleet_.comparison = compare::compare(fleet_.results, now, fleet_.policy.tuning.odds);
}

}  // namespace runnerwatch::fleet
