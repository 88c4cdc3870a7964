#pragma once

#include <vector>

#include "judge/clues.h"

namespace runnerwatch::judge {

// Of like failures whose logs are awaited, chooses a few to read. Once those agree, they speak for the rest.
void sample_logs(const std::vector<Clues*>& alike);

}  // namespace runnerwatch::judge
