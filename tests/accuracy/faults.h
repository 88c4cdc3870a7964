#pragma once

#include "accuracy/workload.h"

namespace runnerwatch::accuracy {

// Breaks something that this fleet has, chosen at random, notes what should be said of it, and mends it within the
// hour.
void inject_a_fault(Stage& stage, Workload& workload);

}  // namespace runnerwatch::accuracy
