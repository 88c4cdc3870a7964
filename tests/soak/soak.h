#pragma once

#include <string>
#include <vector>

#include "base/time.h"

namespace runnerwatch::soak {

struct Outcome {
  std::string figures;
  std::vector<std::string> errors;
};

// The real program in real time, while everything around it misbehaves and one fault after another is injected.
// A sanitized program's memory is only reported: its leaks show when it exits.
Outcome bad_day(const std::string& program, bool sanitized, const std::string& libfaketime, Duration length);

// The core and its database in virtual time, on a fleet whose names keep changing.
Outcome month();

}  // namespace runnerwatch::soak
