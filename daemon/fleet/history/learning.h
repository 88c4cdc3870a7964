#pragma once

#include "fleet/history/records.h"

// From finished jobs to the baselines, and from those to what is usual in the fleet as it is now.
namespace runnerwatch::fleet {

// Once for each job. `kind` is 0 if it isn't known.
void learn_from(Fleet& fleet, const std::string& scope, const JobRecord& job, baseline::Kind kind);

// Brings `Fleet::usual` up to date, every few minutes.
void work_out_usual(Fleet& fleet, Time now);

// By the jobs of the last week.
std::vector<Shortfall> shortfalls_in(const Fleet& fleet, Time now);

}  // namespace runnerwatch::fleet
