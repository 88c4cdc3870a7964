#include "baseline/baselines.h"

#include "base/collections.h"

namespace runnerwatch::baseline {
namespace {

constexpr Duration forgotten_after = 60 * one_day;
constexpr std::size_t most_days_of_waits = 4000;
constexpr std::size_t most_days_of_load = 2000;
constexpr std::size_t most_results = 5000;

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
  const auto last_seen = [](const auto& entry) { return entry.second.last_seen; };
  keep_newest(kinds, horizon, most_results, last_seen);
  keep_newest(runners, horizon, most_results, last_seen);
}

Lengths Baselines::results_of(Kind kind) const {
  const Results* known = find_in(kinds, kind);
  return known ? usual_results(*known) : Lengths{};
}

Lengths Baselines::results_of(Kind kind, const std::string& static_runner) const {
  const Results* known = find_in(runners, std::pair(static_runner, kind));
  return known ? usual_results(*known) : Lengths{};
}

}  // namespace runnerwatch::baseline
