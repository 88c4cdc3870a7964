#pragma once

#include "fleet/blame/gathered_runs.h"
#include "fleet/blame/verdict.h"

namespace runnerwatch::fleet {

// Compares the gathered runs as the daemon would have, for where none was watching. Empty if no others were read.
std::optional<Neighbours> neighbours_in(const GatheredRuns& gathered, const Policy& policy);

}  // namespace runnerwatch::fleet
