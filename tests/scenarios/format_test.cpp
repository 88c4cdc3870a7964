#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>

#include "loopback/system.h"
#include "scenarios/common.h"
#include "store/schema.h"

namespace runnerwatch::test {
namespace {

// A released sample is never written again.
struct Sample : Folder, Scenario {
  Sample() {
    state_file = *this / "state.db";
    for (const std::string& file : {state_file.string(), original}) {
      SQLite::Database(file, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE)
          .exec(read_file(SOURCE_DIR "/tests/scenarios/state-v1.sql"));
    }
    world.now += 11min;
    options.policy.pools = {{.name = "big", .labels = fleet::Labels({"big"}), .min_online = 1}};
    options.receivers = {
        {.name = "bot", .kind = slack_bot},
        {.name = "hook", .route = {.kinds = {"heartbeat_lost"}}, .kind = notify::WebhookOptions{"https://hook.test/"}},
        {.name = "oncall", .route = {.kinds = {"runner_outdated"}}, .kind = pagerduty}};
  }

  std::string original = *this / "original.db";
};

std::map<std::string, std::string> pairs(const std::string& file, const std::string& select) {
  const SQLite::Database database(file);
  SQLite::Statement statement(database, select);
  std::map<std::string, std::string> found;
  while (statement.executeStep()) found[statement.getColumn(0).getString()] = statement.getColumn(1).getString();
  return found;
}

// Each value of each row, by its key and path. Later releases may add to them.
std::map<std::string, std::string> values_in(const std::string& file, const std::string& table) {
  return pairs(file,
               fmt::format("SELECT {0}.key || fullkey, atom FROM {0}, json_tree(body) WHERE atom IS NOT NULL", table));
}

}  // namespace

TEST_CASE_METHOD(Sample, "a state of version 1 is read whole") {
  const std::string copy = *this / "copy.db";
  core::Monitor monitor(options, store::Store(state_file).load(), world.now, 1);
  store::Store(copy).save(monitor, core::Unsaved::everything, long_ago);

  const auto tables =
      pairs(original, "SELECT name, '' FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'past%'");
  CHECK(tables.size() >= 15);
  for (const auto& [table, _] : tables) {
    auto kept = values_in(copy, table);
    const auto sample = values_in(original, table);
    INFO(table);
    CHECK_FALSE(sample.empty());
    for (const auto& [path, value] : sample) {
      // A start doubts the runs that were unfinished, and tries refused messages again.
      if (path.ends_with(".health.\"last_success\"") || path.ends_with(".health.last_success") ||
          path.ends_with(".owed"))
        continue;
      INFO(path);
      CHECK(kept[path] == value);
    }
  }
}

TEST_CASE_METHOD(Sample, "a daemon carries on from a state of version 1") {
  github.fail("/", {503});
  run_for(1min);
  CHECK(field(incident("heartbeat_lost"), "summary") ==
        "1 runner has stopped answering in linux,self-hosted,x64: metal-1");
  CHECK(field(incident("runner_outdated"), "deadline") == "2026-03-12T09:00:00Z");
  CHECK(incident("pool_degraded").at("silenced") == true);
  CHECK_CONTAINS(get("/api/v1/silences"), "the machines aren't here yet");
  CHECK(metric(get("/metrics"), "runners") == 3);
  CHECK(events_of(hook) == Names{"firing"});
  CHECK(pager.messages.size() == 1);
  CHECK(bot.attempts.empty());
  for (const char* past : {"SELECT id, cause FROM past_jobs", "SELECT id, resolution FROM past_incidents",
                           "SELECT at || pool, busy FROM past_usage"}) {
    CHECK_FALSE(pairs(original, past).empty());
    CHECK(pairs(state_file, past) == pairs(original, past));
  }
}

TEST_CASE("migrations run from the stored version on, all or none") {
  SQLite::Database database(":memory:", SQLite::OPEN_READWRITE);
  std::vector<const char*> steps{"CREATE TABLE t (a); INSERT INTO t VALUES (7)"};
  store::migrate(database, steps);
  steps.insert(steps.end(), {"ALTER TABLE t ADD b DEFAULT 8", "not SQL"});
  CHECK_THROWS(store::migrate(database, steps));
  CHECK(store::schema_version(database) == 1);
  steps.back() = "UPDATE t SET a = a * b";
  store::migrate(database, steps);
  CHECK(store::schema_version(database) == 3);
  CHECK(database.execAndGet("SELECT a FROM t").getInt() == 56);
}

}  // namespace runnerwatch::test
