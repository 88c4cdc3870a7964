#pragma once

#include <map>

#include "fleet/facts/reports.h"

// GitHub lists the legs that `max-parallel` holds back as queued, and no route tells of that limit.

namespace runnerwatch::fleet {

// Whether another leg of the job's matrix is running, and so may be what holds it back.
bool has_a_running_leg(const Fleet& fleet, const Job& job);

// Takes a queued job as held while that is so and its pool has room. Its wait begins when no leg runs any more.
void find_legs_held_back(Fleet& fleet, Time now);

// Finished legs of one matrix and one queue, of which each that had to wait began as another ended.
struct Turns {
  Labels labels;
  std::size_t at_once = 0;
  std::map<Id, Time> released;  // By job, the end that it followed.
};

// Among the jobs of one run.
std::vector<Turns> turns_among(const std::vector<const JobReport*>& jobs);

// For a run from the past: where there are more runners than legs ran at once, a leg's wait begins with its turn.
void time_legs_from_their_turns(const Fleet& fleet, Run& run);

}  // namespace runnerwatch::fleet
