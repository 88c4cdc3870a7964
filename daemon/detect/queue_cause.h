#pragma once

#include "detect/finding.h"
#include "fleet/facts/overview.h"

namespace runnerwatch::detect {

// Why a queued job gets no runner.
struct QueueCause {
  std::string cause;
  Severity severity = Severity::critical;
  WaitReason reason;
  Clues clues;
  std::vector<const fleet::RunnerView*> runners;      // Those that it speaks of.
  std::vector<const fleet::RunnerView*> unavailable;  // Those that could have served it, but for a fault of their own.
  std::optional<Key> outdated;                        // The incident of a version that no listed runner need have.
  bool is_full = false;  // Its runners are getting through their jobs. Any other long wait is a stall.

  Machines machines() const;
};

// Empty while a list that it needs is still to be read. Until `decide_by`, also while a runner that has just come free
// may yet take the job.
std::optional<QueueCause> why_waiting(const fleet::Overview& overview, const fleet::Job& job, Time decide_by);

// For whoever asks now, with the lists that have been read. `precedent` is as in Wait.
std::optional<QueueCause> why_waiting_so_far(const fleet::Overview& overview, const fleet::Job& job,
                                             const fleet::Job* precedent);

}  // namespace runnerwatch::detect
