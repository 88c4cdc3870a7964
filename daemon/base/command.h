#pragma once

#include <functional>
#include <vector>

#include "base/time.h"

namespace runnerwatch {

// A program that the pure core wants run, with no shell, and where the result goes.
struct Command {
  struct Result {
    enum class Kind { succeeded, failed, not_started };

    Kind kind = Kind::succeeded;
    std::string message;
  };

  std::vector<std::string> words;
  std::string input;
  Duration timeout{};
  std::function<void(const Result& result, Time now)> done;
};

}  // namespace runnerwatch
