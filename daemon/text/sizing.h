#pragma once

#include "sizing/advice.h"

namespace runnerwatch::text {

// "with 2 more than its 8, the 95th percentile falls from 1h to 5m". Where there is no advice, it says why.
std::string in_words(const sizing::Advice& advice);
// A smaller first step, and the labels of the runners to add.
std::vector<std::string> details_of(const sizing::Advice& advice);

}  // namespace runnerwatch::text
