#pragma once

#include <algorithm>
#include <array>

#include "base/time.h"

namespace runnerwatch::github {

// The later in this list, the sooner it goes without.
enum class Priority {
  runners,
  deadline,    // Needed to find a waiting job, or to confirm a lost runner, in time.
  outcome,     // Tells why a job failed, or whether a static runner's job has.
  counting,    // Counts the jobs of a run that passed, and judges failures that are too old for an incident.
  precaution,  // Finds sooner what a later read would find anyway.
  spare,       // Only makes a gauge fresher.
  past,        // Fills in the history from before the first start, or of a stop.
};

inline constexpr std::array priorities{Priority::runners,    Priority::deadline, Priority::outcome, Priority::counting,
                                       Priority::precaution, Priority::spare,    Priority::past};

// When more reads have passed their deadline than can be made, each may run so many times as late as one with the
// least. So the least valuable give way first, and none waits for ever.
enum class Leeway {
  least = 1,  // Busy repositories, the oldest job of each queue, and jobs whose runner is offline.
  ordinary = 16,
  most = 256,  // More runs behind a queue that is known to be long.
};

// From when a read should be made, and why. The debug log shows the reason.
struct When {
  Time at = never;
  const char* why = "";

  bool operator==(const When&) const = default;
};

// For each priority.
struct ReadTimes {
  When due;  // A read of runners is then of the first priority, and any other of the second.
  When outcome;
  When counting;
  When precaution;
  When spare;
  When past;
  Leeway leeway = Leeway::ordinary;  // Of `due`.

  bool operator==(const ReadTimes&) const = default;
};

inline When sooner(When left, When right) { return right.at < left.at ? right : left; }

inline ReadTimes sooner(const ReadTimes& left, const ReadTimes& right) {
  return {sooner(left.due, right.due),           sooner(left.outcome, right.outcome),
          sooner(left.counting, right.counting), sooner(left.precaution, right.precaution),
          sooner(left.spare, right.spare),       sooner(left.past, right.past),
          std::min(left.leeway, right.leeway)};
}

}  // namespace runnerwatch::github
