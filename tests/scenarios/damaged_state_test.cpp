#include <future>
#include <thread>

#include <SQLiteCpp/Statement.h>

#include "chaos/churn.h"
#include "scenarios/stored.h"

namespace runnerwatch::test {
namespace {

// With an open incident, a silence, and a job in the history.
struct InUse : Stored {
  InUse() {
    sim::Runner& runner = world.add_runner("metal-1");
    world.queue(gpu, 1h);
    run_for(1min);
    world.finish(world.start(world.queue({"linux"}), runner));
    run_for(5min);
    ask("POST", "/api/v1/silences", R"({"for": "9h", "reason": "new disk", "pool": "arm"})");
    id = field(incident("queue_starved"), "id");
  }

  void check_that_the_rest_is_kept() {
    run_for(5min);
    CHECK(metric(get("/metrics"), "state_damaged") == 1);
    CHECK(metric(get("/metrics"), "state_up") == 1);
    crash();
    run_for(5min);
    CHECK(metric(get("/metrics"), "state_damaged") == 0);
    CHECK(field(incident("queue_starved"), "id") == id);
    CHECK(hook.messages.size() == 1);
    CHECK_CONTAINS(get("/api/v1/silences"), "new disk");
    CHECK(query("SELECT count(*) FROM past_jobs") == 1);
  }

  void spoil_page_of(const std::string& table) const {
    change("PRAGMA wal_checkpoint(TRUNCATE)");
    const std::int64_t page = query(fmt::format("SELECT rootpage FROM sqlite_schema WHERE name = '{}'", table));
    // Another process does it, since closing the file here would drop SQLite's locks.
    Process({"dd", "of=" + state_file.string(), "bs=4096", fmt::format("seek={}", page - 1), "conv=notrunc"}, {},
            std::string(4096, 'x'))
        .wait();
    // A write by someone else makes the daemon drop the pages that it has cached.
    change("PRAGMA user_version = 1");
  }

  std::string id;
};

std::multiset<std::string> rows_of(const std::string& file) {
  const SQLite::Database database(file);
  std::multiset<std::string> rows;
  SQLite::Statement tables(database, "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'past%'");
  while (tables.executeStep()) {
    SQLite::Statement select(database,
                             fmt::format("SELECT '{0}' || key || body FROM {0}", tables.getColumn(0).getString()));
    while (select.executeStep()) rows.insert(select.getColumn(0).getString());
  }
  return rows;
}

}  // namespace

TEST_CASE_METHOD(InUse, "a row that can't be understood costs only that row") {
  crash();
  change(GENERATE("UPDATE runs SET body = replace(body, '\"status\":\"queued\"', '\"status\":\"dozing\"')",
                  "UPDATE runners SET body = '{\"online\": \"dozing\"}'", "UPDATE repos SET key = 'dozing'"));
  check_that_the_rest_is_kept();
  CHECK_CONTAINS(read_file(*this / "state.db.bad-rows"), "dozing");
  CHECK_FALSE(std::filesystem::exists(*this / "state.db.damaged"));
}

TEST_CASE_METHOD(InUse, "a table that is missing or altered costs only that table") {
  if (GENERATE(true, false)) crash();
  change(GENERATE("DROP TABLE pools", "DROP TABLE past_usage", "ALTER TABLE past_usage DROP COLUMN busy"));
  check_that_the_rest_is_kept();
  CHECK_FALSE(std::filesystem::exists(*this / "state.db.damaged"));
}

TEST_CASE_METHOD(InUse, "what can be read of a corrupt file is kept, at a start") {
  crash();
  spoil_page_of("pools");
  check_that_the_rest_is_kept();
  CHECK(std::filesystem::exists(*this / "state.db.damaged"));
}

TEST_CASE_METHOD(InUse, "a file that is corrupted twice while running is replaced twice, with its history") {
  for (int time = 0; time < 2; ++time) {
    run_for(1min);
    spoil_page_of("pools");
    run_for(1min);
  }
  CHECK(std::filesystem::exists(*this / "state.db.damaged-2"));
  CHECK(query("SELECT sum(observed) FROM past_daily_usage") == query("SELECT sum(observed) FROM past_usage"));
  check_that_the_rest_is_kept();
}

TEST_CASE_METHOD(InUse, "an SQL error that is no damage sets nothing aside") {
  change("CREATE TRIGGER broken BEFORE INSERT ON pools BEGIN SELECT * FROM nowhere; END");
  run_for(2min);
  CHECK(metric(get("/metrics"), "state_up") == 0);
  CHECK(metric(get("/metrics"), "state_damaged") == 0);
  change("DROP TRIGGER broken");
  run_for(2min);
  CHECK(metric(get("/metrics"), "state_up") == 1);
}

TEST_CASE_METHOD(InUse, "a start waits for a lock that is held for a moment") {
  crash();
  auto other = std::make_unique<SQLite::Database>(state_file, SQLite::OPEN_READWRITE);
  other->exec("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE");
  auto release = std::async(std::launch::async, [&] {
    std::this_thread::sleep_for(300ms);
    other.reset();
  });
  run_for(1min);
  release.get();
  CHECK(field(incident("queue_starved"), "id") == id);
}

TEST_CASE("after any saves in part, a whole save stores all, and loading gives it back") {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    CAPTURE(seed);
    const Folder folder;
    Scenario scenario;
    chaos::Churn churn(scenario, seed);
    scenario.run_for(1s);
    core::Monitor& monitor = scenario.monitor();
    store::Store store(folder / "stepwise.db");
    for (int round = 0; round < 3; ++round) {
      // More runs change than one routine save may write.
      for (std::uint64_t n = 60 + churn.below(60); n > 0; --n) scenario.world.queue({"ubuntu-latest"});
      churn.run_for(2min);
      for (std::uint64_t n = 2 + churn.below(3); n > 0; --n) store.save_routinely(monitor, long_ago);
      churn.run_for(2min);
      store.save_everything(monitor, long_ago);

      const std::string afresh = folder / fmt::format("afresh-{}.db", round);
      store::Store(afresh).save_everything(monitor, long_ago);
      CHECK((rows_of(folder / "stepwise.db") == rows_of(afresh)));
      const core::State loaded = store::Store(folder / "stepwise.db").load();
      REQUIRE(loaded.fleet.runs.size() == monitor.fleet().runs.size());
      for (const auto& [id, run] : monitor.fleet().runs)
        CHECK(loaded.fleet.runs.at(id).health.last_success == run.health.last_success);
    }
  }
}

TEST_CASE_METHOD(Stored, "a dead runner whose row is lost has not left its pool") {
  sim::Runner& runner = world.add_runner("metal-1");
  run_for(1min);
  runner.online = false;
  run_for(10min);
  crash();
  change("UPDATE runners SET body = 'spoilt'");
  run_for(20min);
  CHECK(incidents("heartbeat_lost").size() == 1);
  CHECK(hook.messages.size() == 1);
}

}  // namespace runnerwatch::test
