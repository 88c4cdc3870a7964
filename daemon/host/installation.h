#pragma once

#include "host/directory.h"

namespace runnerwatch::host {

// What a runner's directory says of it.
struct Installation {
  bool is_registered = false;
  std::string name;
  std::string work_folder = "_work";
  bool updates_are_off = false;
  bool is_ephemeral = false;
  std::string unit;  // Empty unless it is installed as a service.
  std::string version;
};

Installation read_installation(const Directory& home);

// As svc.sh names one. So it is safe in a command.
bool is_a_runners_unit(std::string_view name);
// The version that the text starts with, or nothing.
std::string version_at_start_of(std::string_view text);

}  // namespace runnerwatch::host
