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

// What to type.
std::string advice_on(HostCause cause, const Observation& seen);

// Of what will go wrong.
std::vector<Warning> warnings_on(const Observation& seen, std::optional<HostCause> cause);

}  // namespace runnerwatch::host
