#pragma once

#include <array>

#include "base/time.h"

namespace runnerwatch::github {

// The later in this list, the sooner it goes without.
enum class Priority {
  runners,
  deadline,    // Needed to find a waiting job, or to confirm a lost runner, in time.
  outcome,     // Tells why a job failed, or whether a static runner's job has.
  precaution,  // Finds sooner what a later read would find anyway, or counts the jobs of a run that passed.
  spare,       // Only makes a gauge fresher.
};

inline constexpr std::array priorities{Priority::runners, Priority::deadline, Priority::outcome, Priority::precaution,
                                       Priority::spare};

// From when a read should be made, and why. The debug log shows the reason.
struct When {
  Time at = never;
  const char* why = "";

  bool operator==(const When&) const = default;
};

// For each priority.
struct Turn {
  When due;  // A read of runners is then of the first priority, and any other of the second.
  When outcome;
  When precaution;
  When spare;

  bool operator==(const Turn&) const = default;
};

inline When sooner(When left, When right) { return right.at < left.at ? right : left; }

inline Turn sooner(const Turn& left, const Turn& right) {
  return {sooner(left.due, right.due), sooner(left.outcome, right.outcome), sooner(left.precaution, right.precaution),
          sooner(left.spare, right.spare)};
}

}  // namespace runnerwatch::github
