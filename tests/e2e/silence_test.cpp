#include "e2e/rig.h"

namespace runnerwatch::test {

TEST_CASE_METHOD(Rig, "the command in a Slack message silences its incident, and list and expire work") {
  act([&] { world.queue({"$(touch pwned)'`x`"}, 1h); });
  start();
  REQUIRE(await([&] { return !slack.messages.empty(); }));
  const std::string message = act([&] { return sim::as_read(slack.messages[0].body); });
  const std::size_t begin = message.find("`runnerwatch silence") + 1;
  const std::string pasted = message.substr(begin, message.find('`', begin) - begin);
  CHECK_LACKS(pasted, "pwned");
  const Names user{"HOME=" + folder / "home", "SUDO_USER=ops@corp.example"};
  const auto added = Process({"sh", "-c", BUILD_DIR "/" + pasted}, user).wait();
  CHECK_CONTAINS(added.out + added.err, "It covers 1 open incident now.");
  CHECK_CONTAINS(get("/api/v1/incidents"), R"("silenced":true)");
  CHECK_CONTAINS(get("/api/v1/silences"), "ops@corp.example (admin)");

  const auto silence = [&](Names words, const Names& variables) {
    words.insert(words.begin(), {program, "silence"});
    words.insert(words.end(), {"--listen", address});
    return Process(words, variables).wait();
  };
  CHECK_CONTAINS(silence({"list"}, user).out, "working on it");
  const std::string id = field(boost::json::parse(silence({"list", "--json"}, user).out).at("silences").at(0), "id");
  const auto stranger = silence({"expire", id, "--state-dir", folder / "elsewhere"}, {});
  CHECK(stranger.code == 77);
  CHECK_CONTAINS(stranger.err, "elsewhere/admin-token: No such file");
  CHECK(silence({"add", "--for", "1h", "--reason", "x", "--kind", "queue_starved", "--pool", ""}, user).code == 64);
  CHECK(silence({"expire", id}, user).code == 0);
  CHECK(silence({"expire", id}, user).code == 1);
  CHECK(await([&] { return slack.messages.size() == 2; }));
  stop();
  const auto alone = silence({"list"}, user);
  CHECK(alone.code == 69);
  CHECK_CONTAINS(alone.err, "systemctl start runnerwatch");
}

TEST_CASE_METHOD(Rig, "only the admin token, in a file of mode 0600, may change silences") {
  start();
  const std::string file = folder / "home/.local/state/runnerwatch/admin-token";
  CHECK(std::filesystem::status(file).permissions() == std::filesystem::perms(0600));
  const std::string token(trim(read_file(file)));
  const auto status = [&](const std::string& method, const std::string& tail, const std::string& authorization) {
    return fetch({method,
                  "http://" + address + "/api/v1/silences" + tail,
                  {{"Authorization", authorization}},
                  R"({"for": "1h", "reason": "x", "scope": "*"})"})
        .status;
  };
  for (const std::string& wrong : Names{"", "Bearer", "Bearer x", token, "Bearer " + token.substr(1)}) {
    CHECK(status("POST", "", wrong) == 401);
    CHECK(status("DELETE", "/abc", wrong) == 401);
  }
  CHECK(status("POST", "", "Bearer " + token) == 201);
  CHECK_LACKS(stop().err, token);
}

}  // namespace runnerwatch::test
