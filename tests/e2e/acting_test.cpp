#include "crashes/acting_rounds.h"
#include "e2e/rig.h"

namespace runnerwatch::test {

TEST_CASE("kills and lost answers make no action happen twice, or go unrecorded") {
  const crashes::ActingOutcome outcome = crashes::play_acting_rounds(program, 16, 1);
  CHECK(outcome.errors == Names{});
  CHECK(outcome.writes >= 6);
}

}  // namespace runnerwatch::test
