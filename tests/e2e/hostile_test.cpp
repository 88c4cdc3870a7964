#include <boost/json/serialize.hpp>

#include "base/collections.h"
#include "e2e/rig.h"

namespace runnerwatch::test {
namespace {

namespace json = boost::json;

// Markup, a mention, quotes, SQL, a shell's and a format's specials, new lines, and three ways to steer a terminal.
const std::string nasty =
    "<b>&<!channel> \"'); drop table past_jobs;-- $(id) `id` {0} %s?#\\\n\r\x1b[2j\u009b2j\u202e\u2028";

void check_harmless(const std::string& output) {
  for (const char* steering : {"\x1b", "\r", "\u009b", "\u202e", "\u2028"}) CHECK_LACKS(output, steering);
}

}  // namespace

TEST_CASE_METHOD(Rig, "names stay text in every output, and reach JSON as they are") {
  more_config = fmt::format(R"(alerts: {{group_wait: 0s, receivers: [{{name: a, slack: {{webhook_url: "{}"}}}},
      {{name: b, exec: {{command: [sh, -c, 'cat >>"$0"', "{}"], max_running: 1}}}}]}})",
                            slack_url, folder / "events");
  sim::Runner* runner = act([&] { return &world.add_runner(nasty, {"l" + nasty}); });
  act([&] { world.repo("r?#% <b>'\x1b"); });
  start();
  const sim::Id run = act([&] {
    sim::Run& pushed = world.add_run("r?#% <b>'\x1b");
    sim::Job& job = world.start(world.queue(pushed, runner->labels), *runner);
    job.name = nasty;
    world.finish(job, "failure", {sim::said::lost + nasty});
    runner->online = false;
    world.queue({"q" + nasty}, 1h).name = nasty;
    return pushed.id;
  });
  REQUIRE(await([&] { return slack.messages.size() >= 2; }));
  REQUIRE(eventually([&] { return contains(get("/api/v1/history/jobs"), "lost_communication"); }));
  CHECK(field(json::parse(get("/api/v1/history/jobs")).at("rows").at(0), "pool") == "l" + nasty);

  const auto lint = Process({"promtool", "check", "metrics"}, {}, get("/metrics")).wait();
  CHECK(lint.out + lint.err == "");
  const std::string link = fmt::format("https://github.com/acme/app/actions/runs/{}", run);
  for (Names words :
       {Names{"status", "--listen", address}, Names{"report", "--listen", address},
        Names{"check", "--org", "acme", "--api-url", api_url}, Names{"explain", link, "--api-url", api_url}}) {
    CAPTURE(words);
    words.insert(words.begin(), program);
    const auto plain = Process(words, environment).wait();
    words.emplace_back("--json");
    const auto as_json = Process(words, environment).wait();
    check_harmless(plain.out + plain.err + as_json.out + as_json.err);
    CHECK_CONTAINS(plain.out, "<!channel>");
    CHECK_CONTAINS(json::serialize(json::parse(as_json.out)), "\u009b2j");
  }
  check_harmless(get("/api/v1/status"));
  const std::string log = stop().err;
  CHECK_CONTAINS(log, "\\n\\u000d\\u001b[2j");
  for (const std::string& line : split(trim(log), '\n')) {
    check_harmless(line);
    CHECK(parse_iso_time(line.substr(0, 20)));
  }

  Names runners;
  for (const std::string& line : split(trim(read_file(folder / "events")), '\n')) {
    check_harmless(line);
    std::ranges::copy(list(json::parse(line).at("incident"), "runners"), std::back_inserter(runners));
  }
  CHECK(holds(runners, nasty));
  for (const auto& message : act([&] { return slack.messages; })) {
    CHECK_LACKS(field(message.body, "text"), "<");
    for (const json::value& block : message.body.at("blocks").as_array()) {
      if (contains(json::serialize(block), "\"mrkdwn\"")) CHECK_LACKS(json::serialize(block), "channel");
    }
  }
}

TEST_CASE_METHOD(Rig, "no secret is in the log, a route, a command's output, a process's arguments or the database") {
  const std::string key = Process({"openssl", "genrsa", "2048"}).wait().out;
  Names secrets{sim::token,   "sl4cksecret", sim::slack_token, sim::routing_key, "h00ksecret", "s1gnsecret",
                "p1ngsecret", "qu3rysecret", "pr0xysecret",    "ghs_",           "eyJ",        split(key, '\n').at(3)};
  folder.write("app.pem", key);
  folder.write("bot", sim::slack_token);
  folder.write("pager", sim::routing_key);
  folder.write("hook", "h00ksecret");
  folder.write("sign", "s1gnsecret");
  environment.push_back("HTTPS_PROXY=http://me:pr0xysecret@" + free_address());
  const bool by_app = GENERATE(false, true);
  more_config = fmt::format(R"(github: {{webhook: {{listen: '{0}', secret_file: hook}}{1}}}
alerts:
  group_wait: 0s
  heartbeat_url: https://localhost/p1ngsecret
  receivers:
    - {{name: a, slack: {{webhook_url: "{2}"}}}}
    - {{name: b, slack: {{token_file: bot, channel: ci, api_url: "{3}"}}}}
    - {{name: c, webhook: {{url: "{3}?key=qu3rysecret", secret_file: sign}}}}
    - {{name: d, pagerduty: {{routing_key_file: pager, url: "{4}"}}}}
    - {{name: e, exec: {{command: [sh, -c, 'env >&2; cat - /proc/$PPID/cmdline /proc/$$/cmdline >&2; exit 1']}}}}
)",
                            free_address(), by_app ? ", app: {id: 1234, private_key_file: app.pem}" : "", slack_url,
                            hook_url, pager_url);

  // Each server repeats all that it was sent, as a proxy's error page might.
  act([&] {
    world.add_runner("metal-1").version = "2.317.0";
    slack.fault = hook.fault = pager.fault = http::Response{500, {}, join(secrets, " ")};
  });
  start();
  REQUIRE(await([&] { return !slack.attempts.empty() && !pager.attempts.empty() && hook.attempts.size() >= 2; }));
  std::string seen = cli({"doctor", "--send-test", "--json"}).out + cli({"check-config"}).out;
  act([&] {
    github.fault = [&](const sim::Target&) {
      std::string echo = "bad header: " + sim::token;
      for (const auto& [token, _] : github.app.tokens) echo += " " + token;
      return sim::error_reply(400, echo + " " + github.app.last_web_token);
    };
  });
  REQUIRE(eventually([&] { return contains(get("/api/v1/incidents"), "monitor_blind"); }));
  for (const char* route : {"/metrics", "/api/v1/status", "/api/v1/silences", "/api/v1/history/incidents"})
    seen += get(route);
  const auto checked = cli({"check"});
  seen += checked.out + checked.err + stop().err;
  const std::string state = folder / "home/.local/state/runnerwatch/";
  seen += read_file(state + "state.db") + read_file(state + "state.db-wal");
  secrets.emplace_back(trim(read_file(state + "admin-token")));

  for (const char* part : {"Slack answered 500", "PATH=", "--config", "the proxy", "CREATE TABLE", "answered 400"})
    CHECK(contains(seen, part));
  for (const std::string& secret : secrets) {
    CAPTURE(secret);
    CHECK_FALSE(contains(seen, secret));
  }
}

}  // namespace runnerwatch::test
