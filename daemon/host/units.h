#pragma once

#include <map>
#include <string>

namespace runnerwatch::host {

// What systemd says of a runner's unit. All is empty where it can't be asked.
struct UnitState {
  std::string result;
  std::string oom_policy;
  std::string restart;
};

UnitState state_of_unit(const std::string& unit);

// The units that svc.sh has installed, by their runners' directories.
std::map<std::string, std::string> installed_units();

}  // namespace runnerwatch::host
