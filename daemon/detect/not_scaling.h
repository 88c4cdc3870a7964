#pragma once

#include <optional>

#include "detect/queue_cause.h"
#include "detect/wait.h"

namespace runnerwatch::detect {

// Whether a known pool, or the queue's past jobs, show that an autoscaler serves it.
bool is_autoscaled(const Wait& wait);

// For such a queue, when no runner could take the job and none is coming: `not_scaling`, or `version_blocked` if
// GitHub refuses the pool's image.
std::optional<QueueCause> not_scaling(const Wait& wait);

}  // namespace runnerwatch::detect
