#pragma once

#include <map>
#include <string_view>

#include "fleet/blame/gathered_runs.h"
#include "fleet/facts/policy.h"

namespace runnerwatch::fleet {

// Applies the rules of `runner_failing` and `pool_failing` to gathered runs, where no incident is known.
// Returns the kind that takes in each of the jobs that are asked about.
std::map<Id, std::string_view> covered_by_neighbours(const GatheredRuns& gathered, const Policy& policy);

}  // namespace runnerwatch::fleet
