#pragma once

#include <iterator>
#include <optional>
#include <vector>

#include "base/collections.h"
#include "detect/parts.h"
#include "fleet/facts/pools.h"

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
  Runners allowed;  // Those of the matching ones whose group lets the job in.
  Runners usable;   // Those of the allowed ones that GitHub still gives jobs.
  bool must_decide = false;
  const fleet::Job* precedent =
      nullptr;  // An earlier job with its labels that got a runner, beyond those of the fleet.
};

Wait gather(const fleet::Overview& overview, const fleet::Job& job);

// Whether a list that its cause depends on has yet to be read, or read again.
bool awaits_a_list(const Wait& wait);

}  // namespace runnerwatch::detect
