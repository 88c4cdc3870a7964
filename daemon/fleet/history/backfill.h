#pragma once

#include "fleet/facts/fleet.h"

// Jobs from before the monitor watched. They go to the history and the baselines, and no rule or counter sees them.
namespace runnerwatch::fleet {

// Gives the run those of the listed jobs that ended on a self-hosted runner, or while waiting for one.
void take_past_jobs(Fleet& fleet, Run& run, const std::vector<JobReport>& listing);
// A job gets a cause only where its annotations leave no doubt that the change was not at fault.
void record_past_jobs(Fleet& fleet, const Run& run);

struct Filling {
  Time from = never;  // On our clock. From then until the watching began, the history has the jobs.
  bool goes_on = false;
  int unread_runs = 0;
};

// By scope; `fill_history` that is 0 pauses it.
std::map<std::string, Filling> fillings(const Fleet& fleet);

}  // namespace runnerwatch::fleet
