#include <fstream>
#include <regex>

#include <sys/stat.h>

#include "e2e/rig.h"

namespace runnerwatch::test {
namespace {

// What is written to `keys` is typed.
struct SettingUp : Rig {
  SettingUp() {
    act([&] {
      world.add_runner("dgx-1", {"self-hosted", "gpu"});
      world.finish(
          world.start(world.queue(world.add_run(), {"gpu"}), world.add_runner("dgx-2", {"self-hosted", "gpu"})));
      for (const char* set : {"arc", "arc-gpu"}) world.add_pod(set);
      github.app.installed = false;
      github.app.manifest_code = "c0de";
    });
    mkfifo((folder / "keys").c_str(), 0600);
    keys.open(folder / "keys", std::ios::in | std::ios::out);
  }

  Process& begin(const std::string& flags = "", const std::string& variable = "") {
    return daemon.emplace(Names{"sh", "-c",
                                fmt::format("exec env {} {} setup --org Acme --api-url {} --config {} {} <{} >&2",
                                            variable, program, github_url, config, flags, folder / "keys")});
  }

  // The first group of the pattern, once it has been printed.
  std::string await_printed(const std::string& pattern) {
    std::string text;
    std::smatch found;
    const bool is_printed =
        eventually([&] { return std::regex_search(text = daemon->err(), found, std::regex(pattern)); });
    INFO(text);
    REQUIRE(is_printed);
    return found[1];
  }

  void install() {
    await_printed("(apps/runnerwatch-acme/installations/new)");
    act([&] { github.app.installed = true; });
  }

  std::filesystem::perms mode_of(const std::string& name) const {
    return std::filesystem::status(folder / ("etc/" + name)).permissions();
  }

  const std::string config = folder / "etc/runnerwatch.yaml";
  std::fstream keys;
};

}  // namespace

TEST_CASE_METHOD(SettingUp, "setup goes from nothing to a test message, and run again changes nothing") {
  begin();
  keys << "not a url\n" << slack_url << '\n' << std::flush;
  const std::string own = await_printed(R"((http://127.0.0.1:\d+/)[0-9a-f]{32})");
  const std::string state = await_printed(R"(/([0-9a-f]{32})\n)");
  const std::string form = fetch({"GET", own + state}).body;
  CHECK_CONTAINS(form, "/organizations/acme/settings/apps/new?state=" + state);
  CHECK_CONTAINS(form, R"("redirect_url":")" + own + '"');
  CHECK_LACKS(form, "write");
  CHECK(fetch({"GET", own + "?code=other&state=guessed"}).status == 404);
  CHECK(fetch({"GET", own + "?code=c0de&state=" + state}).status == 200);
  install();
  await_printed("(last week)");
  keys << "y" << '\n' << std::flush;
  const Process::Outcome first = daemon->wait();
  INFO(first.err);
  CHECK(first.code == 0);
  CHECK_CONTAINS(first.err, "runnerwatch run --config");
  CHECK_CONTAINS(first.err, R"(pools:
  - {name: "arc-gpu", runners: "arc-gpu-*"}  # 1 runner
  - {name: "arc", runners: "arc-*"}  # 1 runner
  - {name: "gpu", labels: ["gpu", "self-hosted"]}  # 2 runners)");
  CHECK_LACKS(first.err, "PRIVATE KEY");
  CHECK(act([&] { return slack.messages.size(); }) == 1);
  CHECK((mode_of("github-app.pem") == std::filesystem::perms(0600) &&
         mode_of("slack-url") == std::filesystem::perms(0600)));

  const std::string files = read_file(config) + read_file(folder / "etc/github-app.pem");
  act([&] { slack.messages.clear(); });
  keys << "\n" << '\n' << std::flush;
  CHECK(begin().wait().code == 0);
  CHECK(read_file(config) + read_file(folder / "etc/github-app.pem") == files);
}

TEST_CASE_METHOD(SettingUp, "over SSH, setup takes a pasted address, and asks to write only for the actions named") {
  CHECK(begin("--actions reboot").wait().code == 64);
  std::filesystem::create_directory(folder / "etc");
  std::filesystem::create_directory(config);
  CHECK(begin().wait().code == 64);
  std::filesystem::remove(config);
  folder.write("etc/runnerwatch.yaml", "# mine\n");
  begin("--actions rerun");
  keys << "yes\n" << '\n' << std::flush;
  const std::string form =
      sim::decode_base64url(std::regex_replace(await_printed("base64,(.*)\n"), std::regex("="), ""));
  CHECK_CONTAINS(form, R"("actions":"write","pull_requests":"read","organization_self_hosted_runners":"read")");
  keys << "http://127.0.0.1:1/?code=c0de\n http://127.0.0.1:1/?code=c0de&state="
       << await_printed(R"(/([0-9a-f]{32})\n)") << "\r\nn" << '\n'
       << std::flush;
  install();
  const Process::Outcome outcome = daemon->wait();
  CHECK(outcome.code == 0);
  CHECK_CONTAINS(outcome.err, "paste all of it");
  CHECK_CONTAINS(read_file(config), "rerun: {}");
  CHECK(read_file(config + ".old") == "# mine\n");
  const std::string without_slack = read_file(config);
  std::filesystem::permissions(config, std::filesystem::perms(0640));
  keys << "n\nn\nn" << '\n' << std::flush;
  CHECK(begin("", "SLACK_WEBHOOK_URL=" + slack_url).wait().code == 0);
  CHECK(read_file(config) == without_slack);
  act([&] { slack.messages.clear(); });
  keys << "n\ny\nn" << '\n' << std::flush;
  CHECK(begin("", "SLACK_WEBHOOK_URL=" + slack_url).wait().code == 0);
  CHECK(read_file(config).starts_with(without_slack));
  CHECK(mode_of("runnerwatch.yaml") == std::filesystem::perms(0640));
  CHECK(act([&] { return slack.messages.size(); }) == 1);
}

TEST_CASE_METHOD(SettingUp, "setup offers to replace a webhook that Slack refuses, and keeps the App") {
  begin("--json");
  keys << github_url << "/gone" << '\n' << std::flush;
  keys << "/?code=c0de&state=" << await_printed(R"(/([0-9a-f]{32})\n)") << '\n' << std::flush;
  install();
  await_printed("(replace the URL)");
  keys << "y\n" << slack_url << "\nn" << '\n' << std::flush;
  CHECK_CONTAINS(daemon->wait().err, R"("app_id":"1234","ok":true)");
  CHECK(act([&] { return slack.messages.size(); }) == 1);
}

}  // namespace runnerwatch::test
