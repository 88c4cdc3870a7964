#pragma once

#include "replay/replay.h"

namespace runnerwatch::replay {

// What a message says, without any receiver's markup. The first line is its heading.
std::vector<std::string> lines_of(const Message& message);

}  // namespace runnerwatch::replay
