#include "baseline/baselines.h"
#include "support/catch.h"

namespace runnerwatch::baseline {
namespace {

const Time monday = *parse_iso_time("2026-03-02T00:00:00Z");
const ScopedName gpu{"acme", "gpu"};

FinishedJob job_at(Time queued, Duration wait, Duration length) {
  return {.queue = gpu,
          .pool = gpu,
          .queued = queued,
          .started = queued + wait,
          .ended = queued + wait + length,
          .result = FinishedJob::Result::passed,
          .kind = 7,
          .static_runner = "metal-1",
          .queue_wait = 10min};
}

// A push at noon on each day, to `size` runners.
Baselines learnt_from(const std::vector<int>& pushes, int size = 1) {
  Baselines learnt;
  for (std::size_t day = 0; day < pushes.size(); ++day) {
    for (int n = 0; n < pushes[day]; ++n) learnt.learn(job_at(monday + day * 24h + 12h, n / size * 10min, 10min));
  }
  return learnt;
}

std::optional<Duration> usual_after(const Baselines& learnt, Duration time) {
  return usual_wait(learnt.waits, learnt.loads, gpu, {{gpu}, 1}, monday + time).longest;
}

}  // namespace

TEST_CASE("the usual wait is a busy day's, whatever weekends, one bad day or a silent fortnight do") {
  CHECK(usual_after(learnt_from({7, 7, 7, 7, 7, 1, 1}), 7 * one_day) == 1h);
  CHECK(usual_after(learnt_from({7, 7, 40, 7, 7, 0, 0}), 7 * one_day) == 1h);
  Baselines idle = learnt_from({7, 7, 7, 7, 7});
  idle.trim(monday + 21 * one_day);
  CHECK(usual_after(idle, 21 * one_day) == 1h);
}

TEST_CASE("no wait is usual before there are enough jobs, and the present doesn't explain itself") {
  CHECK_FALSE(usual_after(learnt_from({3, 3, 3}), 3 * one_day));
  CHECK(usual_after(learnt_from({12, 12, 30}), 2 * one_day + 17h) == 110min);
}

TEST_CASE("the usual peak is that of a busy day") {
  CHECK(usual_peak(learnt_from({8, 8, 30, 8, 8, 1, 1}, 100).loads, gpu, monday + 7 * one_day) == 8);
}

TEST_CASE("a kind of job has a longest pass, and one on each static runner") {
  Baselines learnt;
  for (int n = 0; n < 20; ++n) {
    FinishedJob job = job_at(monday + n * 1h, 0s, n < 10 ? 4min : 16min);
    if (n >= 10) job.static_runner = "metal-2";
    if (n % 10 == 0) job.result = FinishedJob::Result::failed;
    learnt.learn(job);
  }
  CHECK(learnt.results_of(7).passes == 18);
  CHECK(learnt.results_of(7).longest == 16min);
  CHECK(learnt.results_of(7, "metal-1").longest == 4min);
  CHECK(learnt.results_of(8).passes == 0);
}

TEST_CASE("baselines stop growing, however many names and days there are") {
  Baselines learnt;
  const auto play = [&](int first_day) {
    for (int day = first_day; day < first_day + 40; ++day) {
      for (int n = 0; n < 300; ++n) {
        FinishedJob job = job_at(monday + day * one_day + n * 1min, 0s, 1min);
        job.kind = day * 1000 + n + 1;
        job.queue.name = job.pool.name = job.static_runner = std::to_string(job.kind);
        learnt.learn(job);
      }
      learnt.trim(monday + (day + 1) * one_day);
    }
    return learnt.waits.size() + learnt.loads.size() + learnt.demand.size() + learnt.kinds.size() +
           learnt.runners.size();
  };
  const std::size_t rows = play(0);
  CHECK(play(40) <= rows);
}

}  // namespace runnerwatch::baseline
