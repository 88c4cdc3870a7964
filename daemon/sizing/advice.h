#pragma once

#include "sizing/simulation.h"

namespace runnerwatch::sizing {

// For pools that share queues.
struct Advice {
  Places pools;
  std::string text;                  // Where there is no advice, it says why.
  Sizes runners;                     // For each of the pools; empty if there is no advice.
  Duration p95_wait{};               // With that many.
  std::optional<Duration> p95_now;   // With as many as they have. Empty if there are too few jobs to tell.
  std::vector<std::string> details;  // The labels of the runners to add, and a smaller first step.
};

// One for each set of pools.
std::vector<Advice> advise(const Load& load);

}  // namespace runnerwatch::sizing
