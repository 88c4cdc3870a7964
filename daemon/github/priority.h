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

// From when a read should next be made, at each priority.
struct Turn {
  Time due = never;  // A read of runners is then of the first priority, and any other of the second.
  Time outcome = never;
  Time precaution = never;
  Time wanted = never;

  bool operator==(const Turn&) const = default;
};

inline Turn sooner(Turn left, Turn right) {
  return {std::min(left.due, right.due), std::min(left.outcome, right.outcome),
          std::min(left.precaution, right.precaution), std::min(left.wanted, right.wanted)};
}

}  // namespace runnerwatch::github
