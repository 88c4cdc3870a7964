#pragma once

#include <set>

#include "fleet/blame/gathered_runs.h"
#include "github/schedule/run_reader.h"

// The reads that tell which run a concurrency group keeps another waiting for.

namespace runnerwatch::github {

// The next one for each run that is pending.
Wants reads_of_holds(const fleet::GatheredRuns& gathered, const std::string& repo, const std::set<Read>& made);

bool is_read_of_a_hold(const Read& read);
// Null if the read failed.
void take_hold(fleet::GatheredRuns& gathered, const Read& read, const Listing* listing);

}  // namespace runnerwatch::github
