#include "accuracy/curves.h"
#include "accuracy/fleets.h"
#include "loopback/system.h"
#include "support/catch.h"

namespace runnerwatch::accuracy {

TEST_CASE("a calm day of each sort of fleet meets the accuracy targets") {
  Score score;
  for (std::size_t seed = 0; seed < sorts_of_fleet.size(); ++seed) score.add(score_day(seed, Weather::calm));
  INFO(join(score.errors, "\n"));
  CHECK(score.total(&Score::Kind::faults) >= 30);
  CHECK(score.meets_targets());
}

TEST_CASE("on rough days, short faults pass in silence and long ones are found", "[.long]") {
  Score score;
  for (std::size_t seed = 0; seed < sorts_of_fleet.size(); ++seed) score.add(score_day(seed, Weather::rough));
  INFO(join(score.errors, "\n") << curves(score));
  const auto found_among = [&](const std::string& story, Duration least, Duration most) {
    Score::Tally tally;
    for (const Score::Outcome& each : score.outcomes) {
      if (each.story == story && each.length >= least && each.length < most) tally.count(each.detected);
    }
    REQUIRE(tally.all >= 5);
    return tally.share();
  };
  CHECK(found_among("an idle machine goes offline", 0s, 270s) == 0);
  CHECK(found_among("an idle machine goes offline", 7min, one_day) >= 0.9);
  CHECK(found_among("a job waits", 0s, 10min) == 0);
  CHECK(found_among("a job waits", 12min, one_day) >= 0.9);
  CHECK(score.total(&Score::Kind::false_alarms) <= 10);
  CHECK(score.never_ended == 0);
}

TEST_CASE("a restart every hour brings no false alarm and hides no fault", "[.long]") {
  for (const int seed : {0, 1, 3}) {
    const test::Folder folder;
    const Score score = score_day(seed, Weather::calm, {}, folder / "state.db");
    INFO(join(score.errors, "\n"));
    CHECK(score.total(&Score::Kind::missed) + score.total(&Score::Kind::false_alarms) + score.never_ended == 0);
  }
}

TEST_CASE("the score drops when a rule is broken") {
  const auto total = [](int Score::Kind::* measure, const Adjustment& breakage) {
    return score_day(0, Weather::calm, breakage).total(measure);
  };
  CHECK(total(&Score::Kind::false_alarms,
              [](core::Options& options) { options.policy.pools[0].detect.offline_after = 30s; }) > 0);
  CHECK(total(&Score::Kind::late, [](core::Options& options) {
          options.policy.detect.queue_wait = 15min;
          for (fleet::PoolRule& rule : options.policy.pools) rule.detect.queue_wait = 15min;
        }) > 0);
  CHECK(total(&Score::Kind::missed, [](core::Options& options) { options.policy.detect.disable = {"queue_starved"}; }) >
        0);
}

}  // namespace runnerwatch::accuracy
