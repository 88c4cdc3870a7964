#pragma once

#include "fleet/blame/verdict.h"

// A finished job, as it is compared with others.
namespace runnerwatch::fleet {

// Empty if it says nothing of its runner: it never had one, was cancelled, or failed for a reason that lies elsewhere.
std::optional<compare::Traits> traits_of(const Run& run, const Job& job, const Policy& policy);
// It has started.
compare::Result result_of(const Job& job, const compare::Traits& traits);

// The branches that the run's change may be for, the likeliest first. None unless it is proposed.
std::vector<std::uint32_t> bases_of(const RunReport& run, const Repo* repo);

judge::Elsewhere elsewhere_of(const Fleet& fleet, const Run& run, const Job& job, const Neighbours* neighbours);

}  // namespace runnerwatch::fleet
