#pragma once

#include <string>
#include <vector>

#include "judge/clues.h"

namespace runnerwatch::judge {

// How the same job went for other changes.
struct Elsewhere {
  // At its latest run on the branch that the change is for.
  enum class Base { unknown, passes, fails_otherwise, fails_in_that_step, fails_with_that_error };

  Base base = Base::unknown;
  int runs_on_branches = 0;
  int flakes = 0;                // Among those: failures between two passes.
  bool is_green = false;         // Its last few runs passed.
  bool runner_is_sound = false;  // It has passed a job since, and doesn't stand out from its peers.

  bool is_flaky() const { return flakes >= 3 && 10 * flakes >= runs_on_branches; }
};

// All that is known of a job that did not succeed.
struct Evidence {
  std::string_view conclusion;
  bool started = false;
  std::string_view step;
  Clues clues;
  std::string_view conclusion_of_run;  // Empty while it goes on.
  std::string_view covered_by;         // The kind of incident that took the blame for it, if any did.
  bool waited_unusually_long = false;  // And never started.
  int passed_in_attempt = 0;
  Elsewhere elsewhere;

  bool was_cancelled() const { return conclusion == "cancelled" || conclusion == "stale"; }
  // Its log or an annotation has a failed assertion, a compiler's error or the like.
  bool shows_an_own_error() const { return clues.log.own_error != 0 || clues.annotations.own_error != 0; }
  // A script is the workflow's own step, whatever it is called.
  Stage stage() const;
};

struct Verdict {
  // What gave the job's own cause, before any other job was looked at.
  enum class Basis { step, annotations, log };

  std::string cause;
  Blame blame = Blame::unknown;
  bool is_sure = false;  // If not, something that could have changed it is unread, or it goes by the step alone.
  Basis basis = Basis::step;
  Evidence evidence;  // As far as it counted.
};

Verdict judge(Evidence evidence, const OperatorRules& own_rules);

}  // namespace runnerwatch::judge
