#include <SQLiteCpp/Database.h>

#include "e2e/rig.h"

namespace runnerwatch::test {

TEST_CASE_METHOD(Rig, "the weekly summary is sent once, and the report's CSV holds no formula") {
  more_config =
      fmt::format("alerts: {{receivers: [{{name: lead, slack: {{webhook_url: '{}'}}, summary: weekly}}]}}", slack_url);
  act([&] { world.add_runner("metal-1", {"=cmd|\"x\""}); });
  start();
  CHECK(eventually([&] {
    return contains(Process({program, "report", "--csv", "--listen", address}, environment).wait().out,
                    R"(,"'=cmd|""x""",)");
  }));
  CHECK_CONTAINS(Process({program, "report", "--csv", "--listen", address}, environment).wait().out, "\nreruns,");
  stop();
  SQLite::Database(state_dir + "/state.db", SQLite::OPEN_READWRITE)
      .exec("UPDATE receivers SET body = json_set(body, '$.summarised_at', 1)");
  start();
  REQUIRE(await([&] { return !slack.messages.empty(); }));
  CHECK_CONTAINS(Process({program, "report", "--summary", "--listen", address}, environment).wait().out, "To buy");
  stop();
  CHECK(slack.messages.size() == 1);
  CHECK_CONTAINS(sim::as_read(slack.messages[0].body), "Availability");
}

}  // namespace runnerwatch::test
