#include <array>
#include <cmath>

#include "accuracy/curves.h"
#include "accuracy/fleets.h"
#include "loopback/system.h"
#include "support/catch.h"

namespace runnerwatch::accuracy {
namespace {

// The most on a rough day of each sort of fleet.
constexpr std::array<double, sorts_of_fleet.size()> false_alarms_a_day{0.4, 0.2, 0.0, 0.7, 0.6, 0.8};

void check_rough_days(const std::vector<std::size_t>& seeds) {
  Score score;
  double published = 0;
  for (const std::size_t seed : seeds) {
    score.add(score_day(seed, Weather::rough));
    published += false_alarms_a_day.at(seed % sorts_of_fleet.size());
  }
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
  CHECK(score.total(&Score::Kind::false_alarms) <= std::ceil(published));
  CHECK(score.never_ended == 0);
}

void check_hourly_restarts(std::uint64_t seed, Duration length) {
  const test::Folder folder;
  const Score score = score_day(seed, Weather::calm, {}, folder / "state.db", length);
  INFO(join(score.errors, "\n"));
  CHECK(score.total(&Score::Kind::faults) >= length / 3h);
  CHECK(score.total(&Score::Kind::missed) + score.total(&Score::Kind::false_alarms) + score.never_ended == 0);
}

}  // namespace

TEST_CASE("a calm day of each sort of fleet meets the accuracy targets") {
  Score score;
  for (std::size_t seed = 0; seed < sorts_of_fleet.size(); ++seed) score.add(score_day(seed, Weather::calm));
  INFO(join(score.errors, "\n"));
  CHECK(score.total(&Score::Kind::faults) >= 40);
  CHECK(score.meets_targets());
}

TEST_CASE("on rough days, short faults pass in silence and long ones are found") { check_rough_days({0, 1, 6, 12}); }

TEST_CASE("on a rough day of every sort of fleet, short faults pass and long ones are found", "[.long]") {
  check_rough_days({0, 1, 2, 3, 4, 5});
}

TEST_CASE("a restart every hour brings no false alarm and hides no fault") { check_hourly_restarts(0, 9h); }

TEST_CASE("restarts all day, in three fleets, bring no false alarm and hide no fault", "[.long]") {
  for (const int seed : {0, 1, 3}) check_hourly_restarts(seed, one_day);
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
