#pragma once

#include <string_view>
#include <vector>

#include "judge/step.h"

namespace runnerwatch::judge {

struct LogEnd {
  std::vector<std::string_view> lines;  // The step's last, without their times. They point into the log.
  bool is_certain = false;              // The runner has marked them as a failure.
  bool is_reached = false;              // If not, an earlier part of the log may hold the step.
  bool runs_curl = false;               // By its script.
};

// Finds where the failed step ends in the last part of a job's log, ahead of later steps and the clean-up.
LogEnd end_of_step(std::string_view tail, const FailedStep& step);

}  // namespace runnerwatch::judge
