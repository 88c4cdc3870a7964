#pragma once

#include <string>

namespace runnerwatch {

// A pool's name or a queue's `runs_on`, within a scope.
struct ScopedName {
  std::string scope;
  std::string name;

  auto operator<=>(const ScopedName&) const = default;
};

}  // namespace runnerwatch
