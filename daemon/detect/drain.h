#pragma once

#include "detect/queue_cause.h"

namespace runnerwatch::detect {

// A queue is full for a while after a repair, which calls for no more runners. If that is so of the `finding`, this
// gives it back the cause that starved it, and returns true. `now` is why the `witness` waits at present.
bool mark_as_draining(Finding& finding, const fleet::Overview& overview, const fleet::Job& witness,
                      const QueueCause& now, const Finding* last);

}  // namespace runnerwatch::detect
