#pragma once

#include <cstdint>

#include "crashes/audit.h"

namespace runnerwatch::crashes {

struct Outcome {
  std::size_t faults = 0;
  std::map<std::string, Audit> receivers;
  std::vector<std::string> errors;  // Of all receivers, and of the daemon itself.
};

// Starts the program and kills it at a random moment, again and again, while runners die and return and receivers
// fail. Then lets it finish, and audits what each receiver heard.
Outcome play_rounds(const std::string& program, int rounds, std::uint64_t seed);

}  // namespace runnerwatch::crashes
