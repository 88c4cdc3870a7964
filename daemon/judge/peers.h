#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/time.h"

// What other jobs say of a failure: the rules behind `runner_failing` and `pool_failing`.
namespace runnerwatch::judge {

// One job that began in a pool.
struct Outcome {
  enum class Result {
    running,
    passed,
    failed,    // In a way that a machine could have caused.
    no_proof,  // It was cancelled, or failed for a reason that lies elsewhere.
  };

  std::int64_t id = 0;
  std::int64_t run = 0;
  std::int64_t repo = 0;
  std::uint64_t kind = 0;  // Its repository, workflow and name.
  std::string_view runner;
  Time started;
  Result result = Result::running;

  // Of a failure.
  std::uint64_t change = 0;     // Failures of one change are one piece of evidence.
  std::uint64_t own_error = 0;  // As in its log's Reading.
  bool before_own_steps = false;
  bool points_away_from_change = false;
  int passes_before = 0;  // Of its kind, if that has passed in this pool.
  int failures_before = 0;
};

using Outcomes = std::vector<Outcome>;

// A runner's failures since its last pass.
struct RowOfFailures {
  struct Failure {
    std::uint64_t kind = 0;
    std::int64_t run = 0;
  };

  std::size_t length = 0;
  std::vector<Failure> that_others_pass;
};

struct StreakRule {
  std::size_t failures = 5;
  std::size_t variety = 3;  // Kinds of job, and runs, among them.

  bool holds_for(const RowOfFailures& row) const;
};

// The row of this failed job's runner that holds it.
RowOfFailures row_around(const Outcomes& pool, const Outcome& job);

// The share of the usual evidence that is asked for, which is less once such a fault has been shown.
struct Doubt {
  double of_set_up = 1;
  double of_own_steps = 1;
};

// The failures that show that the pool itself is at fault, oldest first; none if nothing does. `runners` is how many it
// has.
std::vector<const Outcome*> failures_of_pool(const Outcomes& pool, std::size_t runners, Doubt doubt = {});

}  // namespace runnerwatch::judge
