#pragma once

#include "base/time.h"
#include "fleet/ids.h"

// GitHub lists the legs that `max-parallel` holds back as queued, and no route tells of that limit.

namespace runnerwatch::fleet {

// Whether another leg of the job's matrix is running, and so may be what holds it back.
bool has_a_running_leg(const Fleet& fleet, const Job& job);

// Takes a queued job as held while that is so and its pool has room. Its wait begins when no leg runs any more.
void find_legs_held_back(Fleet& fleet, Time now);

}  // namespace runnerwatch::fleet
