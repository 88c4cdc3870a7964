#pragma once

#include <string>
#include <vector>

#include "judge/clues.h"

namespace runnerwatch::judge {

// All that is known of a job that did not succeed.
struct Evidence {
  std::string_view conclusion;
  bool started = false;
  std::string_view step;
  Clues clues;
  std::string_view conclusion_of_run;  // Empty while it goes on.
  std::string_view covered_by;         // runner_failing or pool_failing, if such a fault took in this job.
  int passed_in_attempt = 0;
};

struct Verdict {
  std::string cause;
  Blame blame = Blame::unknown;
  std::string meaning;
  std::string advice;
  bool is_sure = false;  // If not, something that could have changed it is unread, or it goes by the step alone.
  std::vector<std::string> reasons;
};

Verdict judge(const Evidence& evidence, const OperatorRules& own_rules);

}  // namespace runnerwatch::judge
