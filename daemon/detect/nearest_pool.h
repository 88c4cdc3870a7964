#pragma once

#include <string>

#include "detect/wait.h"

namespace runnerwatch::detect {

// For a job that no runner matches: a sentence on the pool that comes closest, and what it lacks.
std::string nearest_pool(const Wait& wait);

}  // namespace runnerwatch::detect
