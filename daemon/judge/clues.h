#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "judge/cause.h"
#include "judge/log_end.h"

// A job's annotations and log, reduced to what they point to. The texts can hold secrets, and are not kept.
namespace runnerwatch::judge {

struct Annotation {
  std::string message;
  bool is_failure = true;   // Else a warning or a notice.
  bool is_in_code = false;  // It is pinned to a source file, by a compiler or a test.
};

struct Reading {
  enum class State {
    unread,
    awaited,  // It is wanted, unless a sample speaks for it.
    chosen,   // It is to be read.
    read,
    borrowed,  // From like failures.
    missing,
  };
  // The strongest first.
  enum class Weight { operators, sign, hint, nothing };

  State state = State::unread;
  Weight weight = Weight::nothing;
  std::size_t place = 0;        // Of the operator's rule.
  std::string cause;            // With no weight: empty, unknown, unknown_error, or job_failed on a weak sign.
  bool shows_an_exit = false;   // Of a script.
  bool shows_a_loss = false;    // Of the runner, whatever an operator's rule calls it.
  bool shows_an_end = false;    // The log has the step's error line, which that of a lost runner lacks.
  std::uint64_t own_error = 0;  // A hash of the line that shows the failure to be the change's own, if one does.
  std::string quote;            // The deciding line. Only `explain` with its own token may keep it.

  bool is_known() const { return state == State::read || state == State::borrowed; }
  bool is_pending() const { return state == State::awaited || state == State::chosen; }
  bool outweighs(const Reading& other) const { return std::pair(weight, place) < std::pair(other.weight, other.place); }
};

struct Clues {
  Reading annotations;
  Reading log;
  bool wants_log = false;      // It could change the verdict.
  std::uint64_t likeness = 0;  // The same for failures with the same step and errors.
};

// Null if they can't be read.
Clues read_annotations(const std::vector<Annotation>* annotations, const FailedStep& step, bool ran_and_failed,
                       const OperatorRules& own_rules);
Reading read_log(const LogEnd& end, const FailedStep& step, const OperatorRules& own_rules);

}  // namespace runnerwatch::judge
