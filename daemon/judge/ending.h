#pragma once

#include <optional>
#include <vector>

#include "judge/log_end.h"
#include "judge/own_error.h"

// Which of a failed step's lines count, and for what.
namespace runnerwatch::judge {

struct Said {
  enum class Level { warning, output, error };

  Line line;
  Level level = Level::output;
  bool before_summary = false;  // Of failed tests.
  Proof proof = Proof::none;
};

// A step's last lines, the last first, back to a plain error of the code or to where it last got something done.
struct Ending {
  std::vector<Said> near;
  std::vector<Said> far;
  std::optional<Line> plain_error;  // It ends `near`, or else `far`.
  bool is_plain_error_near = false;
};

Ending ending_of(const LogEnd& end, const FailedStep& step);

// Tests and builds fail for the machine's sake too, in words that no rule knows.
bool casts_doubt(const Said& said);
// The line that shows the failure to be the change's. Null if none does.
const Line* own_error_in(const Ending& ending);
// The far lines after which the step neither tried again nor got on with its work.
std::vector<Said> not_survived(const Ending& ending);

}  // namespace runnerwatch::judge
