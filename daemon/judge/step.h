#pragma once

#include "base/time.h"

namespace runnerwatch::judge {

// The first step of a job that failed, or the one in which it was cancelled.
// Its times are on the runner's clock, as those in the log are.
struct FailedStep {
  std::string name;  // Empty if none did.
  Time started = long_ago;
  Time ended = long_ago;
  int position = -1;  // Among the job's steps, from 0.
};

// Each is a bit, so that a rule can name several.
enum Stage : unsigned {
  setup = 1U << 0U,
  hook = 1U << 1U,
  containers = 1U << 2U,
  checkout = 1U << 3U,
  own_step = 1U << 4U,
  cleanup = 1U << 5U,
  no_step = 1U << 6U,
};

Stage stage_of(std::string_view step_name);
// Such a step fails more often for a service's sake than for the change's.
bool fetches_or_stores(std::string_view step_name);
bool comes_before_own_steps(std::string_view step_name);

}  // namespace runnerwatch::judge
