#pragma once

#include <string>
#include <vector>

namespace runnerwatch::fuzz {

// A crash, a sanitizer's report and any exception that leaves `run` are finds.
struct Target {
  const char* name;
  void (*run)(const std::string& input);
  std::vector<std::string> seeds;
};

std::vector<Target> targets();

}  // namespace runnerwatch::fuzz
