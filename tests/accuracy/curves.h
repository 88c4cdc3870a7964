#pragma once

#include <string>

#include "accuracy/score.h"

namespace runnerwatch::accuracy {

// The share of faults that was detected, by their length or size, as Markdown tables for docs/reference/accuracy.md.
std::string curves(const Score& score);

}  // namespace runnerwatch::accuracy
