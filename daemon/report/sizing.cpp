#include "report/sizing.h"

#include <algorithm>
#include <queue>
#include <ranges>

#include <fmt/format.h>

#include "base/text.h"

namespace runnerwatch::report {
namespace {

constexpr std::size_t fewest_jobs = 100;
constexpr Duration shortest_history = one_day;

Duration replayed_p95(const std::vector<Work>& jobs, std::int64_t runners, Duration pickup) {
  std::priority_queue<Time, std::vector<Time>, std::greater<>> free_at({}, std::vector<Time>(runners, long_ago));
  std::vector<Duration> waits;
  waits.reserve(jobs.size());
  for (const Work& job : jobs) {
    const Time start = std::max(job.queued + pickup, free_at.top());
    free_at.pop();
    free_at.push(start + job.length);
    waits.push_back(start - job.queued);
  }
  return percentile(std::move(waits), 95);
}

std::string why_not(const Load& load) {
  if (load.ephemeral) return "no advice: an autoscaler sets its size";
  if (load.jobs.size() >= fewest_jobs && load.observed >= shortest_history && load.runners > 0) return "";
  return fmt::format("no advice yet: it takes {} jobs and a day of watching its runners, and has {} and {}",
                     fewest_jobs, count_of(load.jobs.size(), "job"), describe(load.observed));
}

}  // namespace

Duration percentile(std::vector<Duration> values, int percent) {
  const auto rank = values.begin() + (std::ssize(values) * percent + 99) / 100 - 1;
  std::ranges::nth_element(values, rank);
  return *rank;
}

Sizing advise(Load load) {
  if (std::string reason = why_not(load); !reason.empty()) return {std::move(reason)};
  std::ranges::stable_sort(load.jobs, {}, &Work::queued);
  std::vector<Duration> waits;
  std::ranges::transform(load.jobs, std::back_inserter(waits), &Work::wait);
  const Duration recorded = percentile(waits, 95);
  // The shortest waits are what GitHub takes to hand a job to an idle runner.
  const auto p95_with = [&, pickup = percentile(waits, 5)](std::int64_t runners) {
    return replayed_p95(load.jobs, runners, pickup);
  };
  if (std::chrono::abs(p95_with(load.runners) - recorded) > std::max<Duration>(recorded / 3, 2min))
    return {"no advice: its size doesn't explain its waits. It may have changed, or share its jobs with other pools"};

  const bool is_short = recorded > load.queue_wait;
  // Runners are given up only while the waits stay far from an alert.
  const Duration aim = is_short ? load.queue_wait : load.queue_wait / 5;
  const std::int64_t least = is_short ? load.runners + 1 : std::clamp<std::int64_t>(load.min_online, 1, load.runners);
  const std::int64_t most = is_short ? load.runners + std::ssize(load.jobs) : load.runners;
  const auto sizes = std::views::iota(least, most + 1);
  const auto too_few = [&](std::int64_t runners) { return runners < most && p95_with(runners) > aim; };
  const std::int64_t best = *std::ranges::partition_point(sizes, too_few);
  const Duration then = p95_with(best);
  if (best == load.runners) return {fmt::format("keep its {}", count_of(best, "runner")), best, recorded};
  if (!is_short) {
    return {fmt::format("with {} fewer than its {}, the 95th percentile goes only from {} to {}", load.runners - best,
                        load.runners, describe(recorded), describe(then)),
            best, then};
  }
  if (then > aim) return {"no advice: its jobs wait long even for idle runners"};
  return {fmt::format("with {} more than its {}, the 95th percentile falls from {} to {}", best - load.runners,
                      load.runners, describe(recorded), describe(then)),
          best, then};
}

}  // namespace runnerwatch::report
