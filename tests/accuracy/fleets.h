#pragma once

#include "accuracy/stage.h"
#include "fleet/policy.h"

namespace runnerwatch::accuracy {

// A static, scale-set, spot or mixed fleet by turns, and the configuration that its operator would write.
void build_fleet(Stage& stage, fleet::Policy& policy, std::uint64_t seed);

}  // namespace runnerwatch::accuracy
