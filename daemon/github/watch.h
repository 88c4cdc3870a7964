#pragma once

#include <optional>

#include "fleet/fleet.h"
#include "github/planner.h"
#include "github/read.h"

namespace runnerwatch::github {

// Looks after one part of the fleet: says what to read and when, and takes in what was read.
class Watch {
 public:
  virtual ~Watch() = default;

  // Plans every read that is still of use.
  virtual void plan(Planner& planner, Time now) = 0;
  // Empty if what it was to read is gone.
  virtual std::optional<Query> query(const Read& read) const = 0;
  // `at` is when the read's first request was sent.
  virtual void succeeded(const Read& read, const Listing& listing, Time at) = 0;
  virtual Ending failed(const Read& read, const fleet::Failure& failure, Time at) = 0;
};

// The longest that a repository or run may go unread, if a job is to be found before its `queue_wait` is over.
inline Duration discovery_period(const fleet::Policy& policy) {
  return std::max(policy.interval, policy.detect.queue_wait - policy.interval);
}

// `period` after the last success, or at the start if there has been none.
inline Time after(const fleet::Fleet& fleet, const std::optional<Time>& last_success, Duration period) {
  return last_success ? *last_success + period : fleet.started;
}

inline Ending skip_if_refused(const fleet::Failure& failure) {
  return failure.is_refusal() ? Ending::skipped : Ending::failed;
}

}  // namespace runnerwatch::github
