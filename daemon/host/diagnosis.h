#pragma once

#include "host/observation.h"

namespace runnerwatch::host {

struct Warning {
  std::string_view name;
  std::string text;
};

struct Diagnosis {
  std::string name;
  std::string directory;
  std::string version;
  std::optional<HostCause> cause;
  std::string detail;
  std::string advice;
  std::vector<Warning> warnings;
};

Diagnosis diagnose(const Observation& seen);

}  // namespace runnerwatch::host
