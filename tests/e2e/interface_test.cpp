#include <fstream>
#include <regex>

#include <boost/json/serialize.hpp>

#include "e2e/rig.h"
#include "e2e/runner_home.h"
#include "e2e/surface.h"
#include "loopback/prometheus.h"

namespace runnerwatch::test {
namespace {

namespace json = boost::json;
using Lines = std::set<std::string>;

// A line that has gone is a broken promise. UPDATE_GOLDEN=1 adds the new ones, and never removes any.
void check_against_golden(const std::string& name, const Lines& found) {
  const std::string path = SOURCE_DIR "/tests/e2e/golden/" + name + ".txt";
  const Names listed = split(trim(read_file(path)), '\n');
  Lines pinned(listed.begin(), listed.end());
  pinned.erase("");
  if (std::getenv("UPDATE_GOLDEN")) {
    pinned.insert(found.begin(), found.end());
    std::ofstream(path) << join({pinned.begin(), pinned.end()}, "\n") << "\n";
  }
  Names gone;
  Names unpinned;
  std::ranges::set_difference(pinned, found, std::back_inserter(gone));
  std::ranges::set_difference(found, pinned, std::back_inserter(unpinned));
  CHECK(gone == Names{});
  INFO("To accept additions: UPDATE_GOLDEN=1 ./dev test -R 'golden files'");
  CHECK(unpinned == Names{});
}

void add_fields(const std::string& path, const json::value& value, Lines& found) {
  const bool keys_are_data = path.ends_with("].versions") || path.ends_with(".cutoffs") || path.ends_with(".causes") ||
                             path.ends_with("days[].messages");
  if (!value.is_structured() || keys_are_data) found.insert(path);
  if (value.is_array()) {
    found.insert(path + "[]");
    for (const json::value& item : value.get_array()) add_fields(path + "[]", item, found);
  } else if (value.is_object() && !keys_are_data) {
    for (const auto& [key, member] : value.get_object()) add_fields(path + "." + std::string(key), member, found);
  }
}

// A fleet with something in every list, watched by a daemon with all of its parts in use.
struct Busy : Rig {
  Busy() {
    folder.write("secret", "s");
    more_config = fmt::format(
        "alerts: {{group_wait: 0s, resolve_after: 0s, receivers: [{{name: a, webhook: {{url: '{}'}}}}]}}\n"
        "github: {{webhook: {{listen: '{}', secret_file: secret}}}}\n{}",
        hook_url, hooks, machine.hosts_in_yaml());
    sim::Runner* runner = act([&] {
      github.token_expiration = "2099-01-01 00:00:00 UTC";
      github.fail("/acme/private/", {403});
      world.repo("private");
      world.cutoffs["2.317.0"] = world.now + 10 * one_day;
      world.add_runner("old").version = "2.317.0";
      world.queue({"rocm"}, 1h);
      world.add_runner("hung", {"arm"}).online = false;
      world.start(world.queue({"big"}), world.add_runner("big-1", {"big"}));
      world.queue({"big"}, -1h);
      sim::Runner& dgx = world.add_runner("dgx-1", {"gpu"});
      sim::Runner& peer = world.add_runner("dgx-2", {"gpu"});
      for (int n = 0; n < 6; ++n) world.finish(world.start(world.queue({"gpu"}), n % 2 == 0 ? dgx : peer));
      return &dgx;
    });
    start();
    REQUIRE(eventually([&] { return contains(get("/api/v1/incidents"), "queue_starved"); }));
    act([&] {
      world.now += 1s;
      run = world.finish(world.start(world.queue({"gpu"}), *runner), "failure", {sim::said::lost}).run->id;
      runner->online = false;
    });
    REQUIRE(eventually([&] {
      const std::string incidents = get("/api/v1/incidents");
      return contains(incidents, "has stopped answering") && contains(incidents, "failed through no fault");
    }));
    act([&] { world.remove(*runner); });
    REQUIRE(eventually([&] {
      return !contains(get("/api/v1/runners") + get("/api/v1/incidents?runner=dgx-1"), "dgx-1") &&
             contains(get(last_loss), "heartbeat_lost");
    }));
    REQUIRE(eventually([&] { return contains(get("/metrics"), "runnerwatch_stopped_runners{"); }));
    fetch({"POST", "http://" + hooks + "/webhook"});
  }

  Process::Outcome ask(Names words) const {
    words.insert(words.begin(), program);
    words.insert(words.end(), {"--listen", address, "--json"});
    return Process(words, environment).wait();
  }

  Process::Outcome explain(sim::Id id) const {
    const std::string link = fmt::format("https://github.com/acme/app/actions/runs/{}", id);
    return Process({program, "explain", link, "--api-url", api_url, "--json"}, environment).wait();
  }

  const std::string last_loss = "/api/v1/history/incidents?kind=heartbeat_lost&order=newest";
  std::string hooks = free_address();
  ReportingMachine machine{"hung", "listener_hung"};
  sim::Id run = 0;
};

}  // namespace

TEST_CASE("commands, flags, configuration keys and the words of incidents are as the golden files have them") {
  check_against_golden("flags", commands_and_flags());
  check_against_golden("keys", configuration_keys());
  check_against_golden("words", words());
}

TEST_CASE_METHOD(Busy, "JSON fields and metrics are as the golden files have them") {
  Lines fields;
  const auto add = [&](const std::string& name, const std::string& document) {
    add_fields(name + ": ", json::parse(document), fields);
  };
  const std::string silence = ask({"silence", "add", "--for", "1h", "--reason", "x", "--scope", "*"}).out;
  add("silence add", silence);
  for (const std::string route : {"incidents", "status", "silences", "lost-jobs", "history/jobs", "history/usage",
                                  "history/incidents", "runners", "jobs", "report"})
    add("/api/v1/" + route, get("/api/v1/" + route));
  add("/api/v1/pool", get("/api/v1/pool?scope=acme&name=gpu"));
  add("/api/v1/incidents/ID", get("/api/v1/incidents/" + field(json::parse(get(last_loss)).at("rows").at(0), "id")));
  add("console", ask({"console"}).out);
  add("runner", ask({"runner", "dgx-1"}).out);
  add("report --by",
      json::serialize(json::object{{"rows", json::parse(ask({"report", "--by", "repo"}).out).at("rows")}}));
  add("silence list", ask({"silence", "list"}).out);
  add("silence expire", ask({"silence", "expire", field(json::parse(silence), "id")}).out);
  for (const char* command : {"status", "report", "lost-jobs"}) add(command, ask({command}).out);
  for (const char* command : {"check", "check-config", "doctor"}) add(command, cli({command, "--json"}).out);
  add("explain", explain(run).out);
  add("record", ask({"record", folder / "week.jsonl"}).out);
  json::value replayed = json::parse(Process({program, "replay", folder / "week.jsonl", "--json"}).wait().out);
  for (json::value& message : replayed.at("messages").as_array()) {
    for (json::value& event : message.at("events").as_array()) event.at("incident") = nullptr;
  }
  add("replay", json::serialize(replayed));
  REQUIRE(await([&] { return !hook.incidents("firing", "queue_starved").empty(); }));
  for (const auto& attempt : act([&] { return hook.attempts; })) add("event", attempt.request.body);
  check_against_golden("fields", fields);

  Lines metrics;
  const std::string page = get("/metrics");
  for (const std::string& line : split(trim(page), '\n')) {
    if (line.starts_with("# TYPE ")) metrics.insert(line.substr(7));
    if (!line.starts_with('#')) metrics.insert(std::regex_replace(line, std::regex(R"(="[^"]*"| [^ ]*$)"), ""));
  }
  check_against_golden("metrics", metrics);
  for (const std::string& name : metric_names()) CHECK_CONTAINS(page, "# TYPE runnerwatch_" + name + " ");
  stop();
}

TEST_CASE_METHOD(RunnerHome, "runnerwatch-host's flags, fields and metrics are as the golden files have them") {
  write(".runner", R"({"agentName": "metal-1", "disableUpdate": true})");
  Lines found;
  add_fields("--json: ", json::parse(check({"--json", "--textfile", *this / "host.prom"}).out), found);
  for (const std::string& line : split(trim(read_file(*this / "host.prom")), '\n')) {
    if (!line.starts_with('#')) found.insert(std::regex_replace(line, std::regex(R"(="[^"]*"| [^ ]*$)"), ""));
  }
  const std::string help = check({"--help"}).out;
  const std::regex flag("--[a-z]+");
  found.insert(std::sregex_token_iterator(help.begin(), help.end(), flag), {});
  check_against_golden("host", found);
}

TEST_CASE_METHOD(Busy, "routes and exit codes are as the golden files have them") {
  Lines routes;
  const std::string served = get("/nothing");
  const std::regex path("/[a-z0-9/.-]*");
  Names paths(std::sregex_token_iterator(served.begin(), served.end(), path), {});
  paths.insert(paths.end(), {"/api/v1/history/jobs", "/api/v1/history/usage", "/api/v1/history/incidents",
                             "/api/v1/silences/ID", "/api/v1/login-links"});
  const http::Headers login{{"Authorization", "Bearer " + std::string(trim(read_file(state_dir + "/admin-token")))}};
  const auto add_route = [&](const std::string& listener, const std::string& route) {
    for (const char* method : {"GET", "POST", "DELETE"}) {
      const http::Response reply = fetch({method, fmt::format("http://{}{}", listener, route),
                                          method == std::string("GET") ? login : http::Headers()});
      if (reply.status != 405)
        routes.insert(
            fmt::format("{} {} {} {}", route, method, reply.status, http::header(reply.headers, "Content-Type")));
    }
  };
  for (const std::string& route : paths) add_route(address, route);
  add_route(hooks, "/webhook");
  check_against_golden("routes", routes);

  Lines codes;
  const auto add = [&](const char* when, const Process::Outcome& outcome) {
    codes.insert(fmt::format("{} {}", outcome.code, when));
  };
  add("a bad command line", cli({"run", "--colour"}));
  add("a bad configuration", Process({program, "run", "--config", folder.write("bad.yaml", "colour: red")}).wait());
  add("run: a second daemon", cli({"run"}));
  add("check-config: valid", cli({"check-config"}));
  add("check: a critical incident", cli({"check"}));
  add("doctor: can see", cli({"doctor"}));
  add("explain: read", explain(run));
  add("explain: not found", explain(1));
  add("status: incidents", ask({"status"}));
  add("runner: no such runner", ask({"runner", "nobody"}));
  add("silence: no such silence", ask({"silence", "expire", "abc"}));
  add("silence: no admin token", ask({"silence", "expire", "abc", "--state-dir", folder / "absent"}));
  add("record: written", ask({"record", folder / "week.jsonl"}));
  add("record: can't write", ask({"record", folder / "absent/week.jsonl"}));
  for (const auto& [when, file] : {std::pair{"replay: played", "week.jsonl"},
                                   {"replay: a bad line", "bad.yaml"},
                                   {"replay: no such file", "absent"}})
    add(when, Process({program, "replay", folder / file}).wait());
  add("run: SIGTERM", stop());
  for (const char* command : {"status", "report"}) add("status, report: no daemon", ask({command}));
  act([&] { world.finish(world.jobs.begin()->second, "cancelled"); });
  add("check: a warning", cli({"check"}));
  act([&] {
    for (auto& [_, job] : world.jobs) {
      if (!job.completed) world.finish(job);
    }
    world.runners.clear();
  });
  act([&] { world.remove(world.runs.at(run)); });
  add("check: nothing is wrong", cli({"check"}));
  act([&] { github.accepted_token = "another"; });
  add("check: could not see", cli({"check"}));
  add("doctor: can't see", cli({"doctor"}));
  check_against_golden("exit-codes", codes);
}

}  // namespace runnerwatch::test
