#pragma once

#include <cstdint>
#include <vector>

#include "base/time.h"

// What sizing is given: pools as they are now, the queues that they serve, and past jobs. Each is named by its place.

namespace runnerwatch::sizing {

using Stretches = std::vector<std::pair<Time, Time>>;

struct Pool {
  std::string title;
  std::string labels;        // For whoever adds a runner.
  std::int64_t runners = 0;  // Now; if it is autoscaled, at its usual peak.
  std::int64_t min_online = 0;
  bool is_autoscaled = false;
  Duration queue_wait = 10min;
  Stretches off_hours;  // In order.
};

struct Job {
  Time queued;
  Duration wait{};
  Duration length{};  // 0 if it was cancelled after that wait.
  std::uint32_t queue = 0;
  std::uint32_t pool = 0;  // That ran it.
  bool waited_in_a_fault = false;

  bool ran() const { return length > 0s; }
};

using Places = std::vector<std::uint32_t>;

struct Load {
  std::vector<Pool> pools;
  std::vector<Places> queues;  // The pools that can take each one's jobs.
  std::vector<Job> jobs;
};

// The places of the pools that share queues, directly or through others.
std::vector<Places> sets_of_pools(std::size_t pools, const std::vector<Places>& queues);

}  // namespace runnerwatch::sizing
