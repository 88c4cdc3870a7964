#include <boost/json/serialize.hpp>

#include "base/text.h"
#include "e2e/rig.h"

namespace runnerwatch::test {
namespace {

// As `gh api` gives it.
std::string job_line(int id, const std::string& label, Duration queued, Duration wait, const std::string& runner) {
  const Time created = *parse_iso_time("2026-03-02T09:00:00Z") + queued;
  return boost::json::serialize(
             boost::json::object{{"id", id},
                                 {"run_id", id},
                                 {"name", "build"},
                                 {"html_url", fmt::format("https://github.com/acme/app/actions/runs/{0}/job/{0}", id)},
                                 {"labels", boost::json::array{"self-hosted", label}},
                                 {"status", "completed"},
                                 {"conclusion", runner.empty() ? "cancelled" : "success"},
                                 {"created_at", iso_time(created)},
                                 {"started_at", iso_time(runner.empty() ? created : created + wait)},
                                 {"completed_at", iso_time(created + wait + 5min)},
                                 {"runner_name", runner}}) +
         "\n";
}

// A morning in which one job has a label that nobody serves.
std::string a_morning() {
  std::string lines = job_line(100, "lnux", 30min, 40min, "");
  for (int n = 1; n <= 12; ++n) lines += job_line(n, "linux", n * 10min, 5s, "metal-1");
  return lines;
}

struct Replays : Rig {
  // With no token, and no server to reach.
  Process::Outcome replay(const std::string& file, const std::string& yaml = "", const Names& flags = {}) const {
    Names words{program, "replay", file, "--config", folder.write("replay.yaml", yaml)};
    words.insert(words.end(), flags.begin(), flags.end());
    return Process(words, {}).wait();
  }

  Names headings_of(const std::string& file, const std::string& yaml = "") const {
    const auto outcome = replay(file, yaml, {"--json"});
    INFO(outcome.err);
    REQUIRE(outcome.code == 0);
    const auto played = boost::json::parse(outcome.out);
    Names headings;
    for (const auto& message : played.at("messages").as_array())
      headings.push_back(field(message, "at") + " " + split(field(message, "text"), '\n').front());
    return headings;
  }

  // Hours ago, a job waited in vain while secret-box did others.
  void have_a_past() {
    act([&] {
      sim::Runner& runner = world.add_runner("secret-box");
      const Time now = std::exchange(world.now, world.now - 4h);
      sim::Job& mistyped = world.queue({"self-hosted", "secret-label"});
      for (int n = 0; n < 5; ++n) {
        sim::Job& job = world.start(world.queue(sim::linux_labels), runner);
        world.now += 8min;
        world.finish(job);
      }
      world.finish(mistyped, "cancelled");
      world.now = now;
    });
  }
};

}  // namespace

TEST_CASE_METHOD(Replays, "replay shows what would have been sent, when, and what it assumed") {
  const std::string file = folder.write("week.jsonl", a_morning());
  const auto screen = replay(file);
  CHECK(screen.code == 0);
  CHECK_CONTAINS(screen.out, "Nothing was sent");
  CHECK_CONTAINS(screen.out, "It has no runner list");
  const Names headings = headings_of(file);
  REQUIRE(headings.size() == 2);
  CHECK(headings.front().starts_with("2026-03-02T09:40"));
  CHECK_CONTAINS(headings.front(), "critical: queue starvation for lnux,self-hosted");
  CHECK(headings_of(file, "detect: {queue_wait: 1h}").empty());
}

TEST_CASE_METHOD(Replays,
                 "replay takes a long silence beside waiting jobs for an outage, unless the runner was removed") {
  std::string lines;
  for (int n = 1; n <= 4; ++n) lines += job_line(n, "linux", n * 10min, 5s, "metal-1");
  lines += job_line(5, "linux", 1h, 2h, "") + job_line(6, "linux", 5h, 5s, "metal-1");
  CHECK(headings_of(folder.write("silent.jsonl", lines)).at(0) ==
        "2026-03-02T10:05:30Z warning: heartbeat loss in linux,self-hosted");

  lines.insert(1, R"("recording": {"recorded_at": "2026-03-02T16:00:00Z", "static_runners": []},)");
  CHECK_CONTAINS(replay(folder.write("removed.jsonl", lines)).out, "1 more had gone by then");
}

TEST_CASE_METHOD(Replays, "replay sends nothing to the receivers, and needs none of their secrets") {
  const std::string yaml = fmt::format(
      "alerts: {{receivers: [{{name: team, slack: {{webhook_url: '{}'}}}},"
      " {{name: oncall, pagerduty: {{routing_key_file: /nowhere}}}}]}}",
      slack_url);
  CHECK(headings_of(folder.write("week.jsonl", a_morning()), yaml).size() == 4);
  CHECK(act([&] { return slack.attempts.size(); }) == 0);
}

TEST_CASE_METHOD(Replays, "a recording as people save or join it plays as a clean one does") {
  const Names clean = headings_of(folder.write("clean.jsonl", a_morning()));
  Names lines = split(a_morning() + a_morning(), '\n');
  std::ranges::reverse(lines);
  CHECK(headings_of(folder.write("saved.jsonl", "\xEF\xBB\xBF" + join(lines, "\r\n\r\n"))) == clean);
}

TEST_CASE_METHOD(Replays, "replay names a bad line by its number") {
  const auto [line, cause] = GENERATE(table<std::string, std::string>({
      {R"({"id": 5, "run_id": 5, "sta)", "JSON"},
      {R"({"total_count": 1, "jobs": [{}]})", "one job on each line"},
      {job_line(5, "linux", -20 * 365 * one_day, 0s, "metal-1"), "created_at"},
  }));
  const auto outcome = replay(folder.write("week.jsonl", a_morning() + line));
  CHECK(outcome.code == 65);
  CHECK(outcome.out.empty());
  CHECK_CONTAINS(outcome.err, "week.jsonl: line 14: ");
  CHECK_CONTAINS(outcome.err, cause);
}

TEST_CASE_METHOD(Replays, "replay refuses a file that is missing or empty, and a start after its end") {
  CHECK(replay(folder / "none.jsonl").code == 66);
  CHECK(replay(folder.write("empty.jsonl", "")).code == 65);
  CHECK_CONTAINS(replay(folder.write("week.jsonl", a_morning()), "", {"--from", "2026-04-01"}).err, "before --from");
}

TEST_CASE_METHOD(Replays, "what record takes from GitHub or the daemon replays alike, with or without names") {
  have_a_past();
  const bool has_a_daemon = GENERATE(false, true);
  const auto record = [&](const std::string& file, const Names& flags) {
    Names words{program, "record", file, "--json", "--config", "/dev/null", "--api-url", api_url, "--listen", address};
    if (!has_a_daemon) words.insert(words.end(), {"--org", "acme"});
    words.insert(words.end(), flags.begin(), flags.end());
    const auto outcome = Process(words, environment).wait();
    INFO(outcome.err);
    REQUIRE(outcome.code == 0);
    return boost::json::parse(outcome.out);
  };
  if (has_a_daemon) {
    start();
    REQUIRE(eventually([&] { return contains(get("/api/v1/history/jobs?since=7d"), "secret-label"); }));
    REQUIRE(eventually([&] { return !contains(get("/api/v1/report?brief=1"), R"("being_filled":true)"); }));
  }
  const std::string named = folder / "named.jsonl";
  const auto made = record(named, {});
  CHECK(field(made, "source") == (has_a_daemon ? "daemon" : "github"));
  CHECK(made.at("jobs") == 6);
  CHECK(made.at("static_runners") == 1);
  const Names headings = headings_of(named);
  REQUIRE(headings.size() == 2);
  CHECK_CONTAINS(headings.front(), "secret-label");

  const std::string nameless = folder / "nameless.jsonl";
  record(nameless, {"--anonymise"});
  for (const char* name : {"secret", "acme", "app"}) CHECK_LACKS(read_file(nameless), name);
  CHECK(headings_of(nameless).size() == 2);
  if (has_a_daemon) stop();
}

TEST_CASE_METHOD(Replays, "record keeps apart the daemon's runners that have one name and two owners") {
  have_a_past();
  act([&] { world.add_runner("secret-box").owner = "enterprises/corp"; });
  const std::string config =
      folder.write("both.yaml", "watch: [{org: acme}, {enterprise: corp}]\npoll: {interval: 500ms}\n");
  daemon.emplace(Names{program, "run", "--config", config, "--api-url", api_url, "--listen", address}, environment);
  REQUIRE(eventually([&] { return contains(daemon->err(), "first reading done"); }));
  REQUIRE(eventually([&] { return contains(get("/api/v1/history/jobs?since=7d"), "secret-label"); }));
  const auto made =
      Process({program, "record", folder / "both.jsonl", "--json", "--config", config, "--listen", address},
              environment)
          .wait();
  INFO(made.err);
  CHECK(boost::json::parse(made.out).at("static_runners") == 2);
  stop();
}

TEST_CASE_METHOD(Replays, "a record that fails leaves the earlier file as it was") {
  const std::string file = folder.write("week.jsonl", a_morning());
  act([&] {
    world.repo("app");
    github.accepted_token = "another";
  });
  const auto outcome = cli({"record", file});
  CHECK(outcome.code != 0);
  CHECK_CONTAINS(outcome.err, "401");
  CHECK(read_file(file) == a_morning());
}

}  // namespace runnerwatch::test
