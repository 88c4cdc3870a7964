#pragma once

#include "sizing/load.h"

namespace runnerwatch::sizing {

using Sizes = std::vector<std::int64_t>;  // Of each pool.

// By nearest rank; 0 if there are none.
Duration percentile(std::vector<Duration> values, int percent);

// Plays the jobs of pools that share queues, first come first served, on any number of runners.
// No wait counts while all of a job's pools are in their off hours, since more runners wouldn't shorten it.
class Simulation {
 public:
  struct Outcome {
    Duration p95{};
    Duration total{};
    std::vector<Duration> waited_for;  // Each pool: its share of all the waiting.
  };

  explicit Simulation(Load load);

  Outcome with(const Sizes& sizes) const;

  Duration recorded_p95() const { return recorded_p95_; }
  // The most jobs that each pool ran at once on a middling day, and on any.
  std::pair<Sizes, Sizes> sizes_in_use() const;
  const Load& load() const { return load_; }

 private:
  Load load_;
  std::vector<Duration> typical_lengths_;  // By queue, for the jobs that never ran.
  Duration recorded_p95_{};
  Duration pickup_{};  // What GitHub takes to hand a job to an idle runner.
};

}  // namespace runnerwatch::sizing
