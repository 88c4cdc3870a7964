#pragma once

#include "accuracy/workload.h"

namespace runnerwatch::accuracy {

// Breaks something that this fleet has, chosen at random, and mends it within the hour. Where `Truth` can't see what
// should be said of it, that is noted here.
void inject_a_fault(Stage& stage, Workload& workload);

}  // namespace runnerwatch::accuracy
