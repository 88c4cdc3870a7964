#pragma once

#include <cstdint>
#include <span>

#include "judge/matching.h"

// What shows that a failure is the change's own. Without it, an error is not blamed on the change.
namespace runnerwatch::judge {

// The weakest first.
enum class Proof {
  none,
  summary,  // A tool says that tests or checks failed, but not which.
  finding,  // It names a test, a place in the sources, or a mistake.
  plain,    // A failed assertion or a compiler's error, which no fault before it explains.
};

// The lines before it, the nearest first, tell where a traceback ends.
Proof proof_in(const Line& line, std::span<const Line> before = {});

// The same for one error in every run: times, durations and addresses are left out. Never 0.
std::uint64_t hash_of_error(const Line& line);

}  // namespace runnerwatch::judge
