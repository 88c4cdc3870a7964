#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace runnerwatch::crashes {

struct ActingOutcome {
  std::size_t writes = 0;
  std::size_t lost_answers = 0;
  std::vector<std::string> errors;
};

// Kills the program again and again while it re-runs, comments, drains and prunes, and loses a third of the answers
// to its writes. Then compares what GitHub did with the ledger.
ActingOutcome play_acting_rounds(const std::string& program, int rounds, std::uint64_t seed);

}  // namespace runnerwatch::crashes
