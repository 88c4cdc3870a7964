#pragma once

#include <string>

namespace runnerwatch::text {

// What comes before and after a command in a message, for it to reach this daemon.
struct CommandLine {
  std::string program = "runnerwatch";
  std::string locating_flags;

  std::string with(const std::string& arguments) const { return program + " " + arguments + locating_flags; }
};

}  // namespace runnerwatch::text
