#pragma once

#include <functional>
#include <span>

#include "compare/results.h"
#include "judge/verdict.h"

namespace runnerwatch::compare {

// How a failed job's kind went before it. `bases` are the branches that its change may be for, the likeliest first.
judge::Elsewhere look_elsewhere(const Kind& kind, const Result& failure, std::span<const std::uint32_t> bases,
                                const std::function<bool(std::int64_t job)>& is_the_fleets_fault);

}  // namespace runnerwatch::compare
