#pragma once

#include "baseline/demand.h"
#include "baseline/results.h"
#include "baseline/waits.h"

// What is usual is learnt from finished jobs, in any order, and takes a bounded room.

namespace runnerwatch::baseline {

struct FinishedJob {
  enum class Result { passed, failed, neither };

  ScopedName queue;
  ScopedName pool;
  Time queued;
  std::optional<Time> started;
  Time ended;
  Result result = Result::neither;
  Kind kind = 0;              // 0 if it isn't known.
  std::string static_runner;  // Empty for any other.
  Duration queue_wait{};
  bool waited_in_a_fault = false;  // Then its wait says nothing of what is usual.
};

struct Baselines {
  Waits waits;
  Loads loads;
  Demand demand;
  ResultsByKind kinds;
  ResultsByRunner runners;

  void learn(const FinishedJob& job);
  void trim(Time now);

  // All zero where nothing is known.
  Lengths results_of(Kind kind) const;
  Lengths results_of(Kind kind, const std::string& static_runner) const;
};

}  // namespace runnerwatch::baseline
