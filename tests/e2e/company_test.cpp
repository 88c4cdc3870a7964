#include <regex>

#include <SQLiteCpp/Database.h>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "e2e/rig.h"
#include "sim/slack.h"

namespace runnerwatch::test {
namespace {

struct WithButtons : Rig {
  WithButtons() {
    REQUIRE(eventually([&] { return tell_socket("").status == 200; }));
    folder.write("bot-token", sim::slack_token);
    folder.write("app-token", sim::slack_app_token);
    more_config = fmt::format(
        "alerts: {{group_wait: 0s, receivers: [{{name: bot, slack: {{token_file: bot-token, channel: '#ci', api_url: "
        "'{}', app_token_file: app-token, operators: [U0OPS]}}}}]}}",
        bot_url);
    act([&] { bot.socket_url = "ws://" + socket_address; });
  }

  http::Response tell_socket(const std::string& frame) const {
    return fetch({"POST", "http://" + socket_address + "/", {}, frame});
  }
  bool socket_shows(const std::string& part) const {
    return eventually([&] { return contains(tell_socket("").body, part); });
  }

  const std::string socket_address = free_address();
  const Process socket{{"node", SOURCE_DIR "/tests/web/slack_socket.js", http::parse_address(socket_address)->port}};
  const std::string refresh = R"({"type": "disconnect", "reason": "refresh_requested"})";
};

}  // namespace

TEST_CASE_METHOD(WithButtons, "presses arrive over Socket Mode, through refreshes, cuts and reloads") {
  sim::Runner* runner = act([&] { return &world.add_runner("metal-1"); });
  start();
  act([&] { runner->online = false; });
  REQUIRE(await([&] { return !bot.shown.empty(); }));
  const boost::json::value sent = act([&] { return bot.shown.begin()->second; });
  REQUIRE(socket_shows(R"("connections":1)"));
  tell_socket(sim::press_of(sent, "Acknowledge", "U0DEV"));
  CHECK(socket_shows("envelope-"));
  REQUIRE(await([&] { return bot.asides.size() == 1 && contains(bot.asides[0], "Only"); }));

  tell_socket(refresh);
  REQUIRE(socket_shows(R"("connections":2)"));
  tell_socket(sim::press_of(sent, "Acknowledge", "U0OPS"));
  CHECK(await([&] { return contains(sim::as_read(bot.shown.begin()->second), "Acknowledged by name-of-U0OPS"); }));

  tell_socket("cut");
  REQUIRE(socket_shows(R"("connections":3)"));
  daemon->signal(SIGHUP);
  REQUIRE(eventually([&] { return contains(daemon->err(), "reloaded"); }));
  tell_socket(sim::press_of(sent, "Silence", "U0OPS"));
  CHECK(eventually([&] { return contains(get("/api/v1/silences"), "name-of-U0OPS (Slack)"); }));

  folder.write("app-token", "xapp-revoked");
  daemon->signal(SIGHUP);
  CHECK(eventually([&] { return contains(get("/api/v1/status"), "connections:write"); }));
  CHECK_LACKS(stop().err, "xapp-");
}

TEST_CASE_METHOD(WithButtons, "Slack's own client gets on with the simulated Socket Mode") {
  const Process client({"node", SOURCE_DIR "/tests/web/slack_client.js", bot_url + "/", sim::slack_app_token});
  REQUIRE(socket_shows(R"("connections":1)"));
  tell_socket(refresh);
  REQUIRE(socket_shows(R"("connections":2)"));
  tell_socket(sim::press_of(
      boost::json::parse(
          R"({"blocks": [{"type": "actions", "block_id": "bot", "elements": [{"action_id": "ack", "text": {"text": "Acknowledge"}}]}]})"),
      "Acknowledge", "U0OPS"));
  CHECK(socket_shows("envelope-"));
  CHECK(eventually([&] { return contains(client.err(), "U0OPS pressed ack"); }));
}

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

TEST_CASE_METHOD(Rig, "a secret that is swapped as Kubernetes does it takes effect with no signal") {
  namespace fs = std::filesystem;
  const auto mount = [&](const std::string& version, const std::string& token) {
    fs::create_directory(folder / version);
    folder.write(version + "/token", token);
    fs::create_directory_symlink(version, folder / "..data_tmp");
    fs::rename(folder / "..data_tmp", folder / "..data");
  };
  mount("..1", "expired");
  fs::create_symlink("..data/token", folder / "token");
  more_config = "github: {token_file: token}";
  start("/healthz");
  REQUIRE(eventually([&] { return contains(get("/api/v1/incidents"), "monitor_blind"); }));
  mount("..2", sim::token);
  CHECK(eventually([&] { return contains(get("/readyz"), "ready"); }));
  CHECK(split(std::regex_replace(stop().err, std::regex("reloaded the"), "\x01"), '\x01').size() == 2);
}

TEST_CASE_METHOD(Rig, "the unpacked image raises an alert as nobody, writing only to its volume", "[.image]") {
  const std::string root = folder / "bundle/rootfs";
  REQUIRE(Process({"sh", "-ec",
                   "cd $0; mkdir oci; tar -C oci -xf $1; umoci unpack --image oci:$(umoci ls --layout oci) bundle",
                   folder / "", std::string(BUILD_DIR) + "/runnerwatch-image.tar"})
              .wait()
              .code == 0);
  folder.write("bundle/rootfs/etc/runnerwatch/runnerwatch.yaml",
               "poll: {interval: 500ms}\ndetect: {offline_after: 1s}\nalerts: {group_wait: 0s}\n"
               "pools: [{name: mac, labels: mac, off_hours: [{days: sun, timezone: Europe/Berlin}]}]\n");
  CHECK(Process({"find", root, "-user", "65532", "-o", "-perm", "/022", "!", "-type", "l"}).wait().out ==
        root + "/state\n");
  sim::Runner* runner = act([&] { return &world.add_runner("metal-1"); });
  environment.emplace_back("STATE_DIRECTORY=/state");
  daemon.emplace(Names{"/usr/sbin/chroot", "--userspec=65532:65532", root, "/usr/bin/runnerwatch", "run", "--org",
                       "acme", "--api-url", github_url, "--listen", address},
                 environment);
  REQUIRE(eventually([&] { return fetch({"GET", "http://" + address + "/readyz"}).status == 200; }));
  act([&] { runner->online = false; });
  CHECK(await([&] { return !slack.messages.empty(); }));
  CHECK_CONTAINS(get("/metrics"), "runnerwatch_state_up 1");
  stop();
}

TEST_CASE_METHOD(Rig, "the docs' nginx and oauth2-proxy log users in", "[.login]") {
  const std::string front = free_address();
  const std::string oauth = free_address();
  const std::string page = read_file(SOURCE_DIR "/docs/login.md");
  const auto example = [&](const std::string& language) {
    const std::size_t start = page.find("```" + language + "\n") + language.size() + 4;
    std::string text = page.substr(start, page.find("```", start) - start);
    for (const auto& [from, to] : std::map<std::string, std::string>{{"127.0.0.1:10471", address},
                                                                     {"127.0.0.1:4180", oauth},
                                                                     {"https://ci.example.com", "http://" + front},
                                                                     {"COOKIE-SECRET", std::string(32, 'c')}})
      text = std::regex_replace(text, std::regex(from), to);
    return text;
  };
  folder.write("proxy-secret", "PROXY-SECRET");
  more_config = example("yaml");
  std::string email;
  act([&] {
    github.fault = [&](const sim::Target& target) -> std::optional<http::Response> {
      if (target.path == "/login/oauth/authorize")
        return {{302, {{"Location", target.query.at("redirect_uri") + "?code=c&state=" + target.query.at("state")}}}};
      if (target.path == "/login/oauth/access_token") return {{200, {}, "access_token=gho_user"}};
      if (target.path == "/user/emails")
        return {{200, {}, R"([{"primary": true, "verified": true, "email": ")" + email + "\"}]"}};
      if (target.path == "/user/orgs" && target.query.at("page") == "1") return {{200, {}, R"([{"login": "acme"}])"}};
      if (target.path == "/" || target.path.starts_with("/user"))
        return {{200, {}, target.path == "/user" ? R"({"login": "someone"})" : "[]"}};
      return std::nullopt;
    };
  });
  start();
  const Process proxy({"oauth2-proxy", "--config", folder.write("oauth.cfg", example("toml")), "--cookie-secure=false",
                       "--login-url", github_url + "/login/oauth/authorize", "--redeem-url",
                       github_url + "/login/oauth/access_token", "--validate-url", github_url + "/"});
  const Process nginx({"nginx", "-e", "stderr", "-c",
                       folder.write("nginx.conf", fmt::format("daemon off; master_process off; pid {}; events {{}} "
                                                              "http {{ access_log off; server {{ listen {}; {} }} }}",
                                                              folder / "pid", front, example("nginx")))});
  REQUIRE(eventually([&] {
    return fetch({"GET", "http://" + front + "/api/v1/status", {{"X-Forwarded-Email", "lead@ops.example.com"}}})
               .status == 302;
  }));
  const auto browse = [&](const std::string& user, const std::string& route, Names more = {}) {
    act([&] { email = user; });
    more.insert(more.begin(), {"curl", "-sL", "-b", folder / user, "-c", folder / user, "http://" + front + route});
    return Process(more).wait().out;
  };
  const Names silence{"-d", R"({"scope": "*", "for": "1h", "reason": "work"})",
                      "-H", "X-Forwarded-Email: boss@ops.example.com",
                      "-H", "Origin: http://" + front};
  for (const char* user : {"dev@example.com", "lead@ops.example.com"})
    CHECK_CONTAINS(browse(user, "/api/v1/status"), "can_see");
  CHECK_CONTAINS(browse("dev@example.com", "/api/v1/silences", silence), "may only read");
  CHECK_CONTAINS(browse("lead@ops.example.com", "/api/v1/silences", silence), R"("by":"lead@ops.example.com")");
  stop();
}

}  // namespace runnerwatch::test
