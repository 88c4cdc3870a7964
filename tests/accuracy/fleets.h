#pragma once

#include <array>

#include "accuracy/stage.h"
#include "fleet/facts/policy.h"

namespace runnerwatch::accuracy {

inline constexpr std::array<std::string_view, 6> sorts_of_fleet{"static",   "scale set", "spot",
                                                                "machines", "mixed",     "crowded"};

inline std::string_view sort_of_fleet(std::uint64_t seed) { return sorts_of_fleet.at(seed % sorts_of_fleet.size()); }

// The fleet of that sort, and the configuration that its operator would write.
void build_fleet(Stage& stage, fleet::Policy& policy, std::uint64_t seed);

}  // namespace runnerwatch::accuracy
