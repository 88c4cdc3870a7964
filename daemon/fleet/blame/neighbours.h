#pragma once

#include <map>
#include <string_view>

#include "fleet/blame/gathered_runs.h"
#include "fleet/facts/policy.h"

namespace runnerwatch::detect {

// Applies the rules of `runner_failing` and `pool_failing` to a dossier's runs, where no incident is known.
// Returns the kind that takes in each of the jobs that are asked about.
std::map<fleet::Id, std::string_view> covered_by_neighbours(const fleet::Dossier& dossier, const fleet::Policy& policy);

}  // namespace runnerwatch::detect
