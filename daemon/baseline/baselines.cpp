#include "baseline/baselines.h"

#include "base/collections.h"

namespace runnerwatch::baseline {
namespace {

constexpr Duration forgotten_after = 60 * one_day;
constexpr std::size_t most_days_of_waits = 4000;
constexpr std::size_t most_days_of_load = 2000;
constexpr std::size_t most_results = 5000;

template <typename Map>
void trim_results(Map& all, Time horizon) {
  if (all.size() > most_results) {
    std::vector<Time> times;
    times.reserve(all.size());
    for (const auto& [_, results] : all) times.push_back(results.last_seen);
    std::ranges::nth_element(times, times.begin() + most_results, std::greater{});
    horizon = std::max(horizon, times[most_results]);
  }
  std::erase_if(all, [&](const auto& entry) { return entry.second.last_seen <= horizon; });
}

}  // namespace

void Baselines::learn(const FinishedJob& job) {
  const Duration wait = std::max(job.started.value_or(job.ended) - job.queued, Duration{});
  const Duration length = job.started ? std::max<Duration>(job.ended - *job.started, 1s) : Duration{};
  add_request(demand, job.pool, job.queue, job.queued, wait, length, job.waited_in_a_fault);
  if (!job.started) return;
  if (!job.waited_in_a_fault) {
    add_wait(waits, job.queue, job.queued, wait, wait >= job.queue_wait);
    add_work(loads, job.pool, *job.started, job.ended);
  }
  if (job.kind == 0 || job.result == FinishedJob::Result::neither) return;
  const bool passed = job.result == FinishedJob::Result::passed;
  kinds[job.kind].add(job.ended, length, passed);
  if (!job.static_runner.empty()) runners[{job.static_runner, job.kind}].add(job.ended, length, passed);
}

void Baselines::trim(Time now) {
  const Time horizon = now - forgotten_after;
  trim_days(waits, horizon, most_days_of_waits);
  trim_days(loads, horizon, most_days_of_load);
  trim_demand(demand, now);
  trim_results(kinds, horizon);
  trim_results(runners, horizon);
}

UsualResults Baselines::results_of(Kind kind) const {
  const Results* known = find_in(kinds, kind);
  return known ? usual_results(*known) : UsualResults{};
}

UsualResults Baselines::results_of(Kind kind, const std::string& static_runner) const {
  const Results* known = find_in(runners, std::pair(static_runner, kind));
  return known ? usual_results(*known) : UsualResults{};
}

}  // namespace runnerwatch::baseline
