#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/time.h"

namespace runnerwatch::report {

struct Work {
  Time queued;
  Duration wait{};
  Duration length{};
};

// What is recorded of one pool.
struct Load {
  std::vector<Work> jobs;    // Those that got a runner.
  std::int64_t runners = 0;  // Online, on average.
  Duration observed{};
  bool ephemeral = false;
  std::int64_t min_online = 0;
  Duration queue_wait = 10min;
};

struct Sizing {
  std::string advice;
  std::optional<std::int64_t> runners;  // Empty if there is no ground for advice.
  Duration p95_wait{};                  // With that many.
};

// By nearest rank. There must be at least one.
Duration percentile(std::vector<Duration> values, int percent);

// Replays the jobs, first come first served, on more or fewer runners.
Sizing advise(Load load);

}  // namespace runnerwatch::report
