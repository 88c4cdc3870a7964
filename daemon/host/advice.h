#pragma once

#include "host/diagnosis.h"

namespace runnerwatch::host {

// What to type.
std::string advice_on(HostCause cause, const Observation& seen);

// Of what will go wrong.
std::vector<Warning> warnings_on(const Observation& seen, std::optional<HostCause> cause);

}  // namespace runnerwatch::host
