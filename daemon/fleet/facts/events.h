#pragma once

#include <optional>
#include <string>

#include "base/time.h"
#include "fleet/facts/ids.h"

namespace runnerwatch::fleet {

// A self-hosted job started or ended after the monitor's own start. Each is reported once.
struct JobEvent {
  enum class Kind { started, completed, diagnosed };

  Kind kind = Kind::started;
  ScopedName pool;                 // The queue's for a start, else the job's.
  std::string detail;              // The `runs_on`, the conclusion or the cause.
  std::optional<Duration> length;  // Of the wait for a start, of the work for an end.
};

}  // namespace runnerwatch::fleet
