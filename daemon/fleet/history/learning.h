#pragma once

#include "fleet/history/records.h"

// From finished jobs to the baselines, and from those to what is usual in the fleet as it is now.
namespace runnerwatch::fleet {

// Once for each job. `kind` is 0 if it isn't known.
void learn_from(Fleet& fleet, const std::string& scope, const JobRecord& job, baseline::Kind kind);

// Again whenever its traits change. Returns nothing if that is no news.
std::optional<compare::Result> add_result(Fleet& fleet, Id repo, const JobRecord& job, compare::KindKey kind);
void trim_results(Fleet& fleet, Time now);

// Brings `Fleet::usual` up to date, every few minutes.
void work_out_usual(Fleet& fleet, Time now);

// By the jobs of the last week.
std::vector<Shortfall> shortfalls_in(const Fleet& fleet, Time now);

}  // namespace runnerwatch::fleet
