#pragma once

#include <string>

#include "detect/wait.h"

namespace runnerwatch::detect {

// For a job that no runner matches: the pool that comes closest, and what it lacks.
Clue nearest_pool(const Wait& wait);

}  // namespace runnerwatch::detect
