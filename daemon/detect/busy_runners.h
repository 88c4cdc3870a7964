#pragma once

#include "detect/queue_cause.h"
#include "detect/wait.h"

// A queue whose runners are all busy is full while they get through their jobs, and else stalled.

namespace runnerwatch::detect {

QueueCause all_busy(const Wait& wait);

// For a queue whose jobs wait their turn. Its severity goes by what is usual there.
QueueCause full_queue(const Wait& wait, WaitReason reason, Clues clues, Runners runners);

// Fewer are too few to be why a queue waits.
inline bool is_a_telling_share(std::size_t some, std::size_t all) { return some > 0 && 10 * some >= all; }

}  // namespace runnerwatch::detect
