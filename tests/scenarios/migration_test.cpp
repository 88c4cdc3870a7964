#include <csignal>
#include <fstream>
#include <regex>

#include <SQLiteCpp/Statement.h>
#include <sys/resource.h>

#include "base/text.h"
#include "scenarios/stored.h"
#include "store/schema.h"
#include "text/phrases.h"

namespace runnerwatch::test {
namespace {

// A released sample is never written again.
struct Sample : Stored {
  explicit Sample(int format = 1) {
    for (const std::string& file : {state_file.string(), original}) {
      SQLite::Database(file, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE)
          .exec(read_file(fmt::format(SOURCE_DIR "/tests/scenarios/state-v{}.sql", format)));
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

// The tests below follow these.
bool is_reshaped_by_format_2(std::string path) {
  std::erase(path, '"');
  const Names fields{"told_by_its_cause", "runners",        "from_past_jobs", "job_ids", "runs_on", "repos",
                     "version",           "latest_version", "deadline"};
  return std::ranges::any_of(fields, [&](const std::string& name) { return contains(path, ".finding." + name); });
}

bool is_left_behind(int format, const std::string& table, const std::string& path) {
  return (format == 1 && (table == "pages" || is_reshaped_by_format_2(path))) ||
         (table == "host_evidence" && path.ends_with(".detail")) ||
         (table == "runners" && contains(path, "failures")) || (format == 3 && contains(path, ".thread.causes[")) ||
         (format == 4 && table.starts_with("usual_") && (path.ends_with(".failures") || contains(path, "log_lengths")));
}

}  // namespace

TEST_CASE("a state of each format is read whole") {
  const int format = GENERATE(range(1, static_cast<int>(store::migrations().size()) + 1));
  const Sample stored(format);
  const std::string& original = stored.original;
  const std::string copy = stored / "copy.db";
  core::Monitor monitor(stored.options, store::Store(stored.state_file).load(), stored.world.now, 1);
  store::Store(copy).save_everything(monitor, long_ago);

  const auto tables =
      pairs(original, "SELECT name, '' FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'past%'");
  CHECK(tables.size() >= 15);
  for (const auto& [table, _] : tables) {
    // What these and a runner's row of failures told is now taken from the history.
    if (table == "job_kinds") continue;
    auto kept = values_in(copy, table);
    const auto sample = values_in(original, table);
    INFO(table);
    CHECK_FALSE(sample.empty());
    for (const auto& [path, value] : sample) {
      // A start doubts the runs that were unfinished, and tries refused messages again.
      if (path.ends_with(".health.\"last_success\"") || path.ends_with(".health.last_success") ||
          path.ends_with(".owed"))
        continue;
      if (is_left_behind(format, table, path)) continue;
      INFO(path);
      CHECK(kept[std::regex_replace(path, std::regex("thread.toll"), "thread.totals")] == value);
    }
  }
}

TEST_CASE("what a receiver was told of a story keeps its meaning from format 3") {
  const Sample stored(3);
  stored.change(R"(UPDATE told SET body = json_set(body, '$.thread.causes', json_array(
      'runner_outdated  2026-03-12T09:00:00Z', 'queue_starved all_busy  as a symptom', 'machine evicted', 'several',
      'dead pool', 'blow a down', 'blow b')) WHERE body -> '$.thread' != 'null')");
  const alert::Snapshot told =
      store::Store(stored.state_file).load().destinations.at("bot").told.at("2245bd5fbb68").thread->told;
  REQUIRE(told.causes.size() == 2);
  CHECK(told.causes[0].is_like({"runner_outdated", "", parse_iso_time("2026-03-12T09:00:00Z")}));
  CHECK(told.causes[1].is_like({"queue_starved", "all_busy"}));
  CHECK((!told.causes[0].is_symptom && told.causes[1].is_symptom));
  CHECK(told.machine_causes.contains(HostCause::evicted));
  CHECK((told.has_spread && !told.dead_pool.empty()));
  CHECK((told.knows({"a", true}) && told.knows({"b", false})));
  CHECK(told.eased_to == detect::Severity::warning);
}

TEST_CASE("runs and open incidents from format 3 get their repository's id") {
  const Sample stored(3);
  const core::State state = store::Store(stored.state_file).load();
  CHECK(stored.query("SELECT count(*) FROM past_runs") > 0);
  CHECK(stored.query("SELECT count(*) FROM past_runs WHERE repo_id IS NULL") == 0);
  std::size_t known = 0;
  for (const auto& [_, incident] : state.book.incidents) {
    for (const detect::JobRef& job : incident.finding.jobs) known += state.fleet.repos.at(job.repo_id).name == job.repo;
  }
  CHECK(known > 0);
}

TEST_CASE("the daily sums of an earlier format gain their failed jobs and their repository's id") {
  const Sample stored(2);
  store::Store(stored.state_file).load();
  const std::int64_t failed = stored.query("SELECT count(*) FROM past_jobs WHERE conclusion = 'failure'");
  CHECK(failed > 0);
  CHECK(stored.query("SELECT sum(failed) FROM past_daily_jobs") == failed);
  CHECK(stored.query("SELECT sum(jobs) FROM past_daily_jobs WHERE repo_id = 90000000001") ==
        stored.query("SELECT count(*) FROM past_jobs"));
}

TEST_CASE("what a machine showed keeps its sentence from an earlier format") {
  const Sample stored(GENERATE(3, 4, 5));
  CHECK(text::in_words(store::Store(stored.state_file).load().fleet.host_evidence.at("metal-9").sign) ==
        "rack-1 started anew at 2026-03-02 09:01 UTC.");
}

TEST_CASE("the jobs of an earlier format's history are compared by their causes") {
  const Sample stored(3);
  stored.change("UPDATE past_jobs SET conclusion = 'failure', cause = 'gpu_lost' WHERE id = 90000000005");
  const compare::Results results = store::Store(stored.state_file).load().fleet.results;
  const auto& kept = results.kinds().at(16691536723013767268U).results;
  const auto found = std::ranges::find(kept, 90000000005, &compare::Result::id);
  REQUIRE(found != kept.end());
  CHECK(found->outcome == compare::Outcome::machine);
}

TEST_CASE("a kind of job keeps its longest pass from an earlier format, even with no history") {
  const Sample stored(GENERATE(1, 2, 3));
  stored.change(
      "DELETE FROM past_jobs;"
      R"(UPDATE job_kinds SET body = json_patch(body, '{"longest": 60000, "passes": 4}'))");
  const auto usual = store::Store(stored.state_file).load().fleet.baselines.results_of(16691536723013767268U);
  CHECK(usual.longest == 1min);
  CHECK(usual.passes == 4);
}

TEST_CASE_METHOD(Sample, "a daemon carries on from a state of version 1") {
  github.fail("/", {503});
  run_for(1min);
  CHECK(field(incident("heartbeat_lost"), "summary") ==
        "1 runner has stopped answering in linux,self-hosted,x64: metal-1");
  CHECK(field(incident("runner_outdated"), "deadline") == "2026-03-12T09:00:00Z");
  CHECK(field(incident("runner_outdated"), "version") == "2.317.0");
  CHECK(field(incident("runner_outdated"), "latest_version") == "2.319.0");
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

TEST_CASE("the history of an earlier format is summed, and its incidents have addresses") {
  Sample stored(GENERATE(1, 2));
  stored.github.fail("/", {503});
  stored.run_for(1min);
  CHECK(stored.query("SELECT sum(jobs) FROM past_daily_jobs") == stored.query("SELECT count(*) FROM past_jobs"));
  CHECK(stored.query("SELECT sum(idle) FROM past_daily_usage") == stored.query("SELECT sum(idle) FROM past_usage"));
  CHECK(stored.query("SELECT count(*) FROM past_watches") == 1);
  for (const auto& [id, summary] : pairs(stored.original, "SELECT id, summary FROM past_incidents")) {
    const auto ended = boost::json::parse(stored.get("/api/v1/incidents/" + id));
    CHECK(field(ended, "summary") == summary);
    CHECK(field(ended.at("timeline").as_array().back(), "kind") == "ended");
  }
}

TEST_CASE_METHOD(Sample, "a finding of format 1 says the same after its migration") {
  const auto [kind, old_fields, churns] = GENERATE(table<std::string, std::string, bool>({
      {"heartbeat_lost", R"({"runners": ["gone", "metal-1"], "job_ids": [5, 6], "repos": ["acme/a", "acme/b"]})",
       false},
      {"heartbeat_lost", R"({"runners": ["pod"], "job_ids": [5], "repos": ["acme/a"]})", true},
      {"queue_starved", R"({"runs_on": "linux,self-hosted,x64", "job_ids": [5, 6, 7], "repos": ["acme/a"]})", true},
      {"pool_degraded", R"({"runners": []})", true},
      {"runner_flapping", R"({"runners": ["metal-1"]})", false},
  }));
  change(
      fmt::format("DELETE FROM incidents WHERE key NOT LIKE '%heartbeat_lost%';"
                  "UPDATE incidents SET body = json_set(json_patch(body, '{{\"finding\": {}}}'), "
                  "'$.finding.key.kind', '{}', '$.finding.runners_churn', json('{}'))",
                  old_fields, kind, churns));
  const auto incidents = store::Store(state_file).load().book.incidents;
  REQUIRE(incidents.size() == 1);
  const alert::Incident& migrated = incidents.begin()->second;
  const boost::json::value expected = boost::json::parse(old_fields);
  for (const auto& member : expected.as_object()) CHECK(to_json(migrated).at(member.key()) == member.value());
  CHECK(migrated.finding.churns() == churns);
}

TEST_CASE_METHOD(Sample, "the migration to format 2 fills in what the other tables know") {
  const auto job =
      query("SELECT body ->> '$.jobs[0][0]' FROM runs WHERE body ->> '$.jobs[0][0]' IN (SELECT id FROM past_jobs)");
  change(fmt::format("UPDATE incidents SET body = json_set(body, '$.finding.job_ids', json_array({}))", job));
  const core::State state = store::Store(state_file).load();
  const detect::Finding& lost = state.book.incidents.begin()->second.finding;
  CHECK(lost.runners.at(0).list == "acme");
  CHECK(lost.runners.at(0).id == state.fleet.lists.at("acme").runners.at("metal-1").id);
  CHECK(lost.jobs.at(0).repo == "acme/app");
  CHECK(lost.jobs.at(0).url == state.fleet.runs.at(lost.jobs.at(0).run).jobs.at(job).url);
  CHECK(query(fmt::format("SELECT run FROM past_jobs WHERE id = {} AND runner LIKE 'metal-_'", job)) ==
        lost.jobs.at(0).run);
}

TEST_CASE_METHOD(Sample, "a page of runs of format 1 keeps its ETag and its runs") {
  const core::State state = store::Store(state_file).load();
  const auto& page = state.reading.caches.at({.endpoint = github::Endpoint::runs, .id = 90000000001}).pages.at(0);
  CHECK(page.etag == R"(W/"5f2903ee8d496158")");
  CHECK(page.page.total_count == 4);
  CHECK(std::get<std::vector<fleet::RunReport>>(page.page.items).at(0).id == 90000000008);
}

TEST_CASE_METHOD(Sample, "damage in a state of format 1 costs only what is damaged") {
  SECTION("a row") { change("UPDATE runs SET body = '{'; UPDATE outbox SET body = '[]'; UPDATE pages SET key = '['"); }
  SECTION("a table") { change("DROP TABLE runs; DROP TABLE past_incidents"); }
  SECTION("a page") {
    const auto place =
        query("SELECT (rootpage - 1) * page_size FROM sqlite_schema, pragma_page_size WHERE name = 'pages'");
    std::fstream(state_file).seekp(place) << std::string(100, 'x');
  }
  run_for({});
  CHECK(metric(get("/metrics"), "state_up") == 1);
  CHECK(list(incident("heartbeat_lost"), "runners") == Names{"metal-1"});
  CHECK(query("SELECT count(*) FROM past_jobs") > 0);
  CHECK(query("PRAGMA user_version") == std::ssize(store::migrations()));
}

TEST_CASE("an upgrade on a full disk watches from memory, and migrates once there is room") {
  Sample stored(GENERATE(1, 3));
  stored.github.fail("/", {503});
  const std::string before = read_file(stored.state_file);
  // No file may grow, and a signal would otherwise say so.
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  rlimit room{};
  getrlimit(RLIMIT_FSIZE, &room);
  const rlimit none{0, room.rlim_max};
  setrlimit(RLIMIT_FSIZE, &none);
  stored.run_for(1min);
  setrlimit(RLIMIT_FSIZE, &room);
  std::signal(SIGXFSZ, handler);
  CHECK(metric(stored.get("/metrics"), "state_up") == 0);
  CHECK(read_file(stored.state_file) == before);
  const std::string id = field(stored.incident("runner_outdated"), "id");

  stored.run_for(2min);
  CHECK(metric(stored.get("/metrics"), "state_up") == 1);
  stored.crash();
  stored.run_for(1min);
  CHECK(field(stored.incident("runner_outdated"), "id") == id);
  CHECK(stored.query("SELECT count(*) FROM past_jobs") > 0);
}

TEST_CASE("a kind of job has the key that format 1 stored for it") {
  CHECK(stable_hash("90000000001\nCI\nbuild (1)") == 16691536723013767268U);
}

TEST_CASE("migrations run from the stored version on, all or none") {
  SQLite::Database database(":memory:", SQLite::OPEN_READWRITE);
  std::vector<store::Migration> steps{{"CREATE TABLE t (a); INSERT INTO t VALUES (7)"}};
  store::migrate(database, steps);
  steps.insert(steps.end(), {{"ALTER TABLE t ADD b DEFAULT 8"}, {"not SQL"}});
  CHECK_THROWS(store::migrate(database, steps));
  CHECK(store::schema_version(database) == 1);
  steps.back() = {.rewrite_rows = [](SQLite::Database& old) { old.exec("UPDATE t SET a = a * b"); }};
  store::migrate(database, steps);
  CHECK(store::schema_version(database) == 3);
  CHECK(database.execAndGet("SELECT a FROM t").getInt() == 56);
}

}  // namespace runnerwatch::test
