#include <SQLiteCpp/Database.h>

#include "crashes/rounds.h"
#include "e2e/rig.h"

namespace runnerwatch::test {
namespace {

struct Stateful : Rig {
  Stateful() { std::filesystem::create_directories(folder / directory); }

  std::string sql(const std::string& statement, const std::string& file = "") const {
    const auto outcome = Process({"sqlite3", file.empty() ? database : file, statement}).wait();
    INFO(outcome.err);
    CHECK(outcome.code == 0);
    return outcome.out;
  }

  // No file of the daemon's can then grow past it, as on a disk that is full.
  void limit_files(const std::string& bytes) const {
    REQUIRE(Process({"prlimit", "--pid", std::to_string(daemon->id()), "--fsize=" + bytes + ":"}).wait().code == 0);
  }

  std::string directory = "home/.local/state/runnerwatch";
  std::string database = folder / (directory + "/state.db");
};

}  // namespace

TEST_CASE("a few rounds of kill -9 lose and repeat nothing") {
  const crashes::Outcome outcome = crashes::play_rounds(program, 8, 1);
  INFO(join(outcome.errors, "\n"));
  CHECK(outcome.errors.empty());
  CHECK(outcome.receivers.at("webhook").events >= 12);
}

TEST_CASE_METHOD(Stateful, "a second daemon on the directory is refused, and a dry run is not") {
  act([&] { world.queue({"gpu"}, 1h); });
  start();
  REQUIRE(await([&] { return slack.messages.size() == 1; }));
  const std::string first_address = std::exchange(address, free_address());
  const auto second = cli({"run"});
  CHECK(second.code == 69);
  CHECK_CONTAINS(second.err, "another runnerwatch is using the state directory");

  Process dry_run(command({"run", "--dry-run"}), environment);
  CHECK(eventually([&] { return contains(dry_run.err(), "dry run: would tell slack of incident"); }));
  CHECK(act([&] { return slack.attempts.size(); }) == 1);
  address = first_address;
  stop();
}

TEST_CASE_METHOD(Stateful, "state from a newer release is refused and left untouched") {
  sql("PRAGMA journal_mode = WAL; CREATE TABLE future (x); PRAGMA user_version = 999");
  const std::string before = read_file(database);
  const auto outcome = cli({"run"});
  CHECK(outcome.code == 78);
  CHECK_CONTAINS(outcome.err, "is from a newer runnerwatch: its format is 999");
  CHECK(read_file(database) == before);
  CHECK_FALSE(std::filesystem::exists(database + "-wal"));
}

TEST_CASE_METHOD(Stateful, "a damaged state is set aside, and alerts go on") {
  act([&] { world.add_runner("metal-1"); });
  start();
  stop();
  folder.write(directory + "/state.db.damaged", "an earlier one");
  SECTION("another sort of file") { folder.write(directory + "/state.db", std::string(5000, 'x')); }
  SECTION("cut short") { std::filesystem::resize_file(database, 20000); }
  const std::string damaged = read_file(database);
  act([&] { world.queue({"gpu"}, 1h); });
  start();
  CHECK(await([&] { return slack.messages.size() == 1; }));
  CHECK_CONTAINS(get("/api/v1/status"), "state.db.damaged-2");
  CHECK_CONTAINS(stop().err, "is damaged");
  CHECK(read_file(database + ".damaged-2") == damaged);
  CHECK(read_file(database + ".damaged") == "an earlier one");
  CHECK(sql("SELECT count(*) FROM incidents") == "1\n");
}

TEST_CASE_METHOD(Stateful, "a state that stays locked is an exit after which systemd starts again") {
  start();
  stop();
  SQLite::Database holder(database, SQLite::OPEN_READWRITE);
  holder.exec("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE");
  const auto outcome = cli({"run"});
  CHECK(outcome.code == 69);
  CHECK_CONTAINS(outcome.err, "database is locked");
}

TEST_CASE_METHOD(Stateful, "with no room to store, alerts go on, and the state catches up later") {
  start();
  limit_files("8000");
  act([&] { world.queue({"gpu"}, 1h); });
  REQUIRE(await([&] { return slack.messages.size() == 1; }));
  CHECK(metric(get("/metrics"), "state_up") == 0);
  CHECK_CONTAINS(daemon->err(), "can't store the state");
  limit_files("unlimited");
  REQUIRE(eventually([&] {
    return metric(get("/metrics"), "state_up") == 1 && metric(get("/metrics"), "notifications_pending") == 0;
  }));
  CHECK(sql("SELECT count(*) FROM told") == "1\n");
  CHECK_CONTAINS(stop().err, "storing the state again");
}

TEST_CASE_METHOD(Stateful, "a backup of a running daemon restores its incidents, and holds no secret") {
  act([&] { world.queue({"gpu"}, 1h); });
  start();
  REQUIRE(eventually([&] { return metric(get("/metrics"), "notifications_total") == 1; }));
  const std::string id = field(boost::json::parse(get("/api/v1/incidents")).at("incidents").at(0), "id");
  sql(".backup " + folder / "backup.db");
  stop();
  CHECK_LACKS(sql(".dump"), sim::token);
  CHECK_LACKS(sql(".dump"), "sl4cksecret");
  std::filesystem::remove(database);
  std::filesystem::copy(folder / "backup.db", database);
  start();
  CHECK_CONTAINS(get("/api/v1/incidents"), id);
  stop();
  CHECK(act([&] { return slack.attempts.size(); }) == 1);
}

TEST_CASE_METHOD(Stateful, "SIGHUP takes a good configuration, a new address too, and survives a bad one") {
  act([&] { world.queue({"gpu"}, 1h); });
  const auto write = [&](const std::string& more) {
    return folder.write("own.yaml",
                        fmt::format("watch: [{{org: acme}}]\ngithub: {{api_url: '{}'}}\npoll: {{interval: 500ms}}\n"
                                    "http: {{listen: '{}'}}\n{}",
                                    api_url, address, more));
  };
  daemon.emplace(Names{program, "run", "--config", write("detect: {queue_wait: 2h}")}, environment);
  REQUIRE(eventually([&] { return get("/readyz") == "ready\n"; }));
  write("detect: {queue_wat: 1s}");
  daemon->signal(SIGHUP);
  REQUIRE(eventually([&] { return metric(get("/metrics"), "config_last_reload_successful") == 0; }));
  CHECK_CONTAINS(daemon->err(), "own.yaml:5: detect.queue_wat: unknown key");

  const std::string old_address = std::exchange(address, free_address());
  write("detect: {queue_wait: 1s}");
  daemon->signal(SIGHUP);
  CHECK(eventually([&] { return contains(get("/api/v1/incidents"), "queue_starved"); }));
  CHECK(metric(get("/metrics"), "config_last_reload_successful") == 1);
  CHECK(fetch({.url = "http://" + old_address + "/healthz"}).status == 0);
  stop();
}

}  // namespace runnerwatch::test
