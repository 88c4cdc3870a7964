#include "sizing/simulation.h"

#include <map>
#include <queue>

#include "base/collections.h"

namespace runnerwatch::sizing {
namespace {

Time first_time_on(const Pool& pool, Time from) {
  const auto off = std::ranges::upper_bound(pool.off_hours, from, {}, &Stretches::value_type::second);
  return off != pool.off_hours.end() && off->first <= from ? off->second : from;
}

void leave_out_off_hours(Job& job, const Load& load) {
  Time on = never;
  for (const std::uint32_t pool : load.queues[job.queue])
    on = std::min(on, first_time_on(load.pools[pool], job.queued));
  job.wait = std::max(job.wait - (on - job.queued), Duration{});
  job.queued = on;
}

}  // namespace

Duration percentile(std::vector<Duration> values, int percent) {
  if (values.empty()) return {};
  const auto rank = values.begin() + (std::ssize(values) * percent + 99) / 100 - 1;
  std::ranges::nth_element(values, rank);
  return *rank;
}

Simulation::Simulation(Load load) : load_(std::move(load)) {
  std::vector<Duration> waits;
  std::vector<std::vector<Duration>> lengths(load_.queues.size());
  for (Job& job : load_.jobs) {
    leave_out_off_hours(job, load_);
    if (!job.ran()) continue;
    if (!job.waited_in_a_fault) waits.push_back(job.wait);
    lengths[job.queue].push_back(job.length);
  }
  std::ranges::stable_sort(load_.jobs, {}, &Job::queued);
  for (auto& of_queue : lengths) typical_lengths_.push_back(percentile(std::move(of_queue), 50));
  recorded_p95_ = percentile(waits, 95);
  // In a pool that is always full, even the shortest waits are for a runner.
  pickup_ = std::min<Duration>(percentile(std::move(waits), 5), 1min);
}

Simulation::Outcome Simulation::with(const Sizes& sizes) const {
  using FreeAt = std::priority_queue<Time, std::vector<Time>, std::greater<>>;
  std::vector<FreeAt> runners;
  runners.reserve(sizes.size());
  for (const std::int64_t size : sizes) runners.emplace_back(std::greater<>(), std::vector<Time>(size, long_ago));
  Outcome outcome{.waited_for = std::vector<Duration>(sizes.size())};
  std::vector<Duration> waits;
  waits.reserve(load_.jobs.size());
  for (const Job& job : load_.jobs) {
    const Places& serving = load_.queues[job.queue];
    std::tuple<Time, Time, std::uint32_t> first{never, never, 0};
    for (const std::uint32_t pool : serving) {
      if (runners[pool].empty()) continue;
      const Time free = runners[pool].top();
      first = std::min(first, {first_time_on(load_.pools[pool], std::max(job.queued + pickup_, free)), free, pool});
    }
    const auto [start, _, pool] = first;
    if (start == never) continue;
    const Duration wait = job.ran() ? start - job.queued : std::min(start - job.queued, job.wait);
    outcome.total += wait;
    for (const std::uint32_t each : serving) outcome.waited_for[each] += wait / std::ssize(serving);
    // With a runner in time, a job that was cancelled would have run until then.
    const Time end =
        job.ran() ? start + job.length : std::min(start + typical_lengths_[job.queue], job.queued + job.wait);
    if (end <= start) continue;
    runners[pool].pop();
    runners[pool].push(end);
    if (job.ran()) waits.push_back(wait);
  }
  outcome.p95 = percentile(std::move(waits), 95);
  return outcome;
}

std::pair<Sizes, Sizes> Simulation::sizes_in_use() const {
  std::vector<std::vector<std::pair<Time, int>>> changes(load_.pools.size());
  for (const Job& job : load_.jobs) {
    if (!job.ran()) continue;
    changes[job.pool].emplace_back(job.queued + job.wait, 1);
    changes[job.pool].emplace_back(job.queued + job.wait + job.length, -1);
  }
  std::pair<Sizes, Sizes> sizes;
  for (auto& of_pool : changes) {
    std::ranges::sort(of_pool);
    std::map<std::chrono::sys_days, std::int64_t> by_day;
    std::int64_t running = 0;
    for (const auto& [at, change] : of_pool) {
      std::int64_t& peak = by_day[std::chrono::floor<std::chrono::days>(at)];
      peak = std::max({peak, running, running + change});
      running += change;
    }
    Sizes peaks = list_of(by_day, [](const auto& day) { return day.second; });
    std::ranges::sort(peaks);
    sizes.first.push_back(peaks.empty() ? 0 : peaks[(peaks.size() - 1) / 2]);
    sizes.second.push_back(peaks.empty() ? 0 : peaks.back());
  }
  return sizes;
}

}  // namespace runnerwatch::sizing
