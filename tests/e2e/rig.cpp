#include "e2e/rig.h"

namespace runnerwatch::test {

Rig::Rig() : environment{"GITHUB_TOKEN=" + sim::token, "SLACK_WEBHOOK_URL=" + slack_url, "HOME=" + folder / "home"} {}

std::vector<std::string> Rig::command(std::vector<std::string> words) const {
  const std::string timing =
      contains(more_config, "alerts:") ? "" : "alerts: {group_wait: 500ms, resolve_after: 500ms}\n";
  const std::string config = folder.write("runnerwatch.yaml",
                                          "poll: {interval: 500ms}\n"
                                          "detect: {offline_after: 1s, queue_wait: 2s, blind_after: 2s}\n" +
                                              timing + more_config);
  words.insert(words.begin(), program);
  words.insert(words.end(), {"--config", config, "--org", "acme", "--api-url", api_url, "--listen", address});
  return words;
}

Process::Outcome Rig::cli(std::vector<std::string> words) {
  return Process(command(std::move(words)), environment).wait();
}

void Rig::start(const std::string& route) {
  daemon.emplace(command({"run"}), environment);
  const bool answered = eventually([&] { return fetch_as_admin(address, route, state_dir).status == 200; });
  INFO(daemon->err());
  REQUIRE(answered);
}

Process::Outcome Rig::stop() {
  daemon->signal(SIGTERM);
  Process::Outcome outcome = daemon->wait(5s);
  INFO(outcome.err);
  CHECK(outcome.code == 0);
  CHECK_LACKS(outcome.err, "Sanitizer");
  return outcome;
}

bool Rig::await(const std::function<bool()>& condition) {
  return eventually([&] { return act(condition); });
}

}  // namespace runnerwatch::test
