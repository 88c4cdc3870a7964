#include "accuracy/score.h"
#include "loopback/system.h"
#include "support/catch.h"

namespace runnerwatch::accuracy {

TEST_CASE("a day of each sort of fleet meets the accuracy targets") {
  Score score;
  for (int seed = 0; seed < 4; ++seed) score.add(score_day(seed));
  INFO(join(score.errors, "\n"));
  CHECK(score.total(&Score::Kind::faults) >= 30);
  CHECK(score.meets_targets());
}

TEST_CASE("a restart every hour brings no false alarm and hides no fault") {
  for (int seed = 0; seed < 2; ++seed) {
    const test::Folder folder;
    const Score score = score_day(seed, {}, folder / "state.db");
    INFO(join(score.errors, "\n"));
    CHECK(score.total(&Score::Kind::missed) + score.total(&Score::Kind::false_alarms) + score.never_ended == 0);
  }
}

TEST_CASE("the score drops when a rule is broken") {
  const auto total = [](int Score::Kind::* measure, const Adjustment& breakage) {
    return score_day(0, breakage).total(measure);
  };
  CHECK(total(&Score::Kind::false_alarms,
              [](core::Options& options) { options.policy.pools[0].detect.offline_after = 30s; }) > 0);
  CHECK(total(&Score::Kind::late, [](core::Options& options) {
          for (fleet::PoolRule& rule : options.policy.pools) rule.detect.queue_wait = 15min;
        }) > 0);
  CHECK(total(&Score::Kind::missed, [](core::Options& options) { options.policy.detect.disable = {"queue_starved"}; }) >
        0);
}

}  // namespace runnerwatch::accuracy
