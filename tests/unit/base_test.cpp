#include "base/text.h"
#include "base/time.h"
#include "support/catch.h"

namespace runnerwatch {

TEST_CASE("durations are read in every documented form, and in no other") {
  CHECK(parse_duration("500ms") == 500ms);
  CHECK(parse_duration("1h30m") == 90min);
  CHECK(parse_duration("7d") == 168h);
  CHECK(parse_duration("0s") == 0s);
  for (const char* bad : {"", "10", "m", "-5m", "1.5h", "5m3", "5x", "99999999999s", "4000000000d"}) {
    CAPTURE(bad);
    CHECK_FALSE(parse_duration(bad));
  }
}

TEST_CASE("durations are described in at most two units") {
  CHECK(describe(-5s) == "0s");
  CHECK(describe(47min + 59s) == "47m");
  CHECK(describe(2h) == "2h");
  CHECK(describe(51h + 20min) == "2d 3h");
}

TEST_CASE("times are read with any offset or fraction") {
  CHECK(iso_time(*parse_iso_time("2026-12-25T09:12:00Z")) == "2026-12-25T09:12:00Z");
  CHECK(iso_time(*parse_iso_time("2020-01-20T19:42:40.000-08:00")) == "2020-01-21T03:42:40Z");
  CHECK(parse_http_date("Fri, 25 Dec 2026 09:12:00 GMT") == parse_iso_time("2026-12-25T09:12:00Z"));
  CHECK_FALSE(parse_iso_time("2026-12-25"));
  CHECK_FALSE(parse_iso_time("2026-12-25T09:12:00Zulu"));
}

TEST_CASE("back-off doubles up to its limit") {
  CHECK(back_off(30s, 1, 5min) == 30s);
  CHECK(back_off(30s, 3, 5min) == 2min);
  CHECK(back_off(30s, 1000, 5min) == 5min);
}

TEST_CASE("printable text can't steer a terminal") {
  CHECK(printable("é 名前") == "é 名前");
  CHECK(printable("a\nb\x1b[2J") == "a\\nb\\u001b[2J");
  CHECK(printable("\xc2\x9b") == "\\u009b");
  CHECK(printable("\xff-\xe2\x82") == "\\xff-\\xe2\\x82");
}

TEST_CASE("text is never shortened inside a character") {
  CHECK(shorten("short", 5) == "short");
  CHECK(shorten("ééééé", 8) == "éé…");
}

TEST_CASE("long lists of names are cut with a count") {
  CHECK(name_some({"a"}) == "a");
  CHECK(name_some({"a", "b", "c"}) == "a, b and c");
  CHECK(name_some({"a", "b", "c", "d"}, 2) == "a, b and 2 more");
}

}  // namespace runnerwatch
