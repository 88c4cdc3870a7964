#include "fleet/facts/policy.h"
#include "github/api/decode.h"
#include "github/api/run_link.h"
#include "support/catch.h"

namespace runnerwatch {

TEST_CASE("only the first line of a log tells the version") {
  const auto versions = [](const char* log) {
    return std::get<std::vector<fleet::Version>>(github::decode_log(log).items);
  };
  CHECK(versions("\xEF\xBB\xBF"
                 "2026-01-01T00:00:00.0Z Current runner version: '2.336.0'\nmore") ==
        std::vector{fleet::Version{2, 336, 0}});
  CHECK(versions("first\nCurrent runner version: '1.0.0'").empty());
}

TEST_CASE("links to runs, attempts and jobs are read as people paste them") {
  using Row = std::pair<const char*, github::Focus>;
  const auto [text, focus] =
      GENERATE(Row{"https://github.com/acme/app.js/actions/runs/41000000000", {.run = 41'000'000'000}},
               Row{" github.com/acme/app.js/actions/runs/1/\n", {.run = 1}},
               Row{"<https://github.com/acme/app.js/actions/runs/1?pr=7&q=[a b]>.", {.run = 1}},
               Row{"https://ghes.test:8443/acme/app.js/actions/runs/1/attempts/2#summary-3", {.run = 1, .attempt = 2}},
               Row{"https://github.com/acme/app.js/actions/runs/1/job/5?pr=7#step:4:12", {.run = 1, .job = 5}},
               Row{"https://github.com/acme/app.js/actions/runs/1/workflow", {.run = 1}},
               Row{"https://github.com/acme/app.js/runs/5?check_suite_focus=true", {.job = 5}},
               Row{"https://github.com/acme/app.js/pull/7/checks?check_run_id=5", {.job = 5}},
               Row{"https://github.com/acme/app.js/pull/7/files#diff-1", {.pull = 7}},
               Row{"https://ghes.test/api/v3/repos/acme/app.js/actions/jobs/5", {.job = 5}});
  CAPTURE(text);
  const auto link = github::parse_run_link(text);
  REQUIRE(link);
  CHECK(link->repo == "acme/app.js");
  CHECK(link->focus == focus);
  const github::Focus again = github::parse_run_link(link->address()).value().focus;
  CHECK(again == (focus.job == 0 ? focus : github::Focus{.job = focus.job}));
}

TEST_CASE("other links are refused") {
  for (const char* text :
       {"", "41000000000", "https://github.com/acme/app", "https://github.com/acme/app/pull/0",
        "https://github.com/acme/app/actions/runs/x", "https://github.com/acme/app/actions/runs/99999999999999999999",
        "https://github.com/acme/app/actions/runs/1/job/"}) {
    CAPTURE(text);
    CHECK_FALSE(github::parse_run_link(text));
  }
}

TEST_CASE("off hours follow the wall clock across midnight and daylight saving") {
  const fleet::OffHours saturday_night{.days = 1 << 5, .from = 22h, .to = 6h, .timezone = "Europe/Berlin"};
  const auto covers = [&](const char* time) { return saturday_night.covers(*parse_iso_time(time)); };
  // Berlin's clocks go forward on this night.
  CHECK_FALSE(covers("2026-03-28T21:59:59+01:00"));
  CHECK(covers("2026-03-28T22:00:00+01:00"));
  CHECK(covers("2026-03-29T05:59:59+02:00"));
  CHECK_FALSE(covers("2026-03-29T06:00:00+02:00"));
  CHECK_FALSE(covers("2026-03-29T23:00:00+02:00"));
}

}  // namespace runnerwatch
