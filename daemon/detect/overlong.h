#pragma once

#include <optional>
#include <string>

#include "detect/clue.h"
#include "fleet/facts/overview.h"

// Runners that have been busy for longer than their work explains.

namespace runnerwatch::detect {

// Empty until its kind has passed often enough.
std::optional<baseline::UsualResults> known_length_of(const fleet::Fleet& fleet, const fleet::Job& job);

// Whether its kind has come to an end by itself on this runner after as long. That is a slow runner, and no stuck one.
bool has_ended_as_late_before(const fleet::Fleet& fleet, const fleet::Job& job);

// For one that is busy with no known job: since when it has shown none.
Time busy_with_nothing_since(const fleet::Runner& runner);

// Only where every job that it could be running is watched, and would have been found by now.
bool is_long_busy_with_nothing(const fleet::Overview& overview, const fleet::RunnerView& view);

// Its job, if it has one, is of a known length.
Clue overrun_of(const fleet::Fleet& fleet, const fleet::RunnerView& view);

}  // namespace runnerwatch::detect
