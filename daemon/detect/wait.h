#pragma once

#include "detect/parts.h"
#include "detect/queue_cause.h"

namespace runnerwatch::detect {

// A queued job, and the runners that could take it.
struct Wait {
  const fleet::Overview& overview;
  const fleet::Job& job;
  const fleet::Repo& repo;
  const fleet::Thresholds& thresholds;
  const fleet::QueueHistory* history;  // Of its queue, if that has any.
  std::vector<const fleet::RunnerList*> lists;
  std::vector<const fleet::PoolEntry*> pools;  // That offer all its labels.
  Runners matching;
  Runners allowed;                   // Those of the matching ones whose group lets the job in.
  Runners usable;                    // Those of the allowed ones that GitHub still gives jobs.
  std::vector<std::string> drained;  // They would match.
  bool must_decide = false;
  // An earlier job with its labels that got a runner, beyond those of the fleet.
  const fleet::Job* precedent = nullptr;
};

Wait gather(const fleet::Overview& overview, const fleet::Job& job);

// Whether a list that its cause depends on has yet to be read, or read again.
bool awaits_a_list(const Wait& wait);

// A queue whose runners are all busy is full while they get through their jobs, and else stalled.
QueueCause all_busy(const Wait& wait);

// For a queue whose jobs wait their turn. Its severity goes by what is usual there.
QueueCause full_queue(const Wait& wait, WaitReason reason, Clues clues, Runners runners);

// Fewer are too few to be why a queue waits.
inline bool is_a_telling_share(std::size_t some, std::size_t all) { return some > 0 && 10 * some >= all; }

// Whether a known pool, or the queue's past jobs, show that an autoscaler serves it.
bool is_autoscaled(const Wait& wait);

// For such a queue, when no runner could take the job and none is coming: `not_scaling`, or `version_blocked` if
// GitHub refuses the pool's image.
std::optional<QueueCause> not_scaling(const Wait& wait);

// A queue is full for a while after a repair, which calls for no more runners. If that is so of the `finding`, this
// gives it back the cause that starved it, and returns true. `now` is why the `witness` waits at present.
bool mark_as_draining(Finding& finding, const fleet::Overview& overview, const fleet::Job& witness,
                      const QueueCause& now, const Finding* last);

}  // namespace runnerwatch::detect
