#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace runnerwatch::fuzz {

// A crash, a sanitizer's report and any exception that leaves `run` are finds.
struct Target {
  const char* name;
  void (*run)(const std::string& input);
  std::vector<std::string> seeds;
};

inline void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

// All of them, with those of machines.
std::vector<Target> targets();
std::vector<Target> targets_of_machines();

}  // namespace runnerwatch::fuzz
