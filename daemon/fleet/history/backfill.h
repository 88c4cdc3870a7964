#pragma once

#include "fleet/facts/fleet.h"
#include "fleet/history/records.h"

// Jobs from before the monitor watched. They go to the history and the baselines, and no rule or counter sees them.
namespace runnerwatch::fleet {

// A job gets a cause only where its annotations leave no doubt that the change was not at fault.
JobRecord record_of_past_job(const Fleet& fleet, const Run& run, const Job& job);

struct Filling {
  Time from = never;  // On our clock. From then until the watching began, the history has the jobs.
  bool goes_on = false;
  int unread_runs = 0;
};

// By scope; `fill_history` that is 0 pauses it.
std::map<std::string, Filling> fillings(const Fleet& fleet);

}  // namespace runnerwatch::fleet
