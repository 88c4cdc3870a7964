#pragma once

#include <cstdint>

#include "virtual_time/scenario.h"

namespace runnerwatch::chaos {

// Has one reply in `odds` hold a value that is well-formed, but that GitHub would never send.
void tamper_with_replies(test::Scenario& scenario, std::uint64_t seed, std::uint64_t odds);

}  // namespace runnerwatch::chaos
