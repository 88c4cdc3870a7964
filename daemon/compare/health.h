#pragma once

#include "compare/comparison.h"

// Results side by side, kind by kind, for people to look at.
namespace runnerwatch::compare {

struct Side {
  Tally results;
  Duration length{};  // The median of its latest passes; 0 if it has none.
};

struct KindBeside {
  const Kind* kind = nullptr;
  Side own;
  Side others;
};

// Each has the kinds that fail or lag most first.

// Beside the other runners.
std::vector<KindBeside> kinds_of_runner(const Results& results, RunnerKey runner);
// Since then, beside the time before.
std::vector<KindBeside> kinds_of_pool(const Results& results, PoolKey pool, Time since);

}  // namespace runnerwatch::compare
