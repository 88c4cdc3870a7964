#pragma once

#include "judge/clues.h"

namespace runnerwatch::judge {

struct LikeFailure {
  std::int64_t repo = 0;
  std::string_view runner;
  Clues* clues = nullptr;
};

struct Samples {
  int that_agree = 0;
  int at_most = 0;
  int of_a_fault = 0;  // At least so many, once one has shown a machine's fault.
};

// Of like failures whose logs are awaited, chooses some to read, and one of each repository. Once those agree, they
// speak for the rest; but what they show of a machine, only for that machine's.
void sample_logs(const std::vector<LikeFailure>& alike, Samples samples);

}  // namespace runnerwatch::judge
