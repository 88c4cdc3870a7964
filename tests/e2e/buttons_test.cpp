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

}  // namespace runnerwatch::test
