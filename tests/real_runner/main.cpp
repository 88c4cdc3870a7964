#include <csignal>
#include <future>

#include <fmt/format.h>

#include "base/collections.h"
#include "base/text.h"
#include "loopback/prometheus.h"
#include "loopback/servers.h"
#include "real_runner/real_runner.h"

namespace runnerwatch::test {
namespace {

using Fault = MockService::Fault;

struct Trial {
  std::string name;
  std::function<void(RealRunner&)> play;
  bool also_legacy = true;
};

// It is refused at its start. Then the fault is mended, and it gets through by itself or is started again.
Trial at_the_start(const std::string& name, Fault fault, const std::string& cause) {
  return {name, [=](RealRunner& runner) {
            runner.service.fault = fault;
            runner.start();
            runner.becomes(cause);
            runner.stays(cause, 35s);
            runner.service.fault = Fault::none;
            if (!runner.listener->running()) runner.start();
            runner.becomes("");
            runner.stays("", 10s);
          }};
}

Trial by_signal(const std::string& name, int signal, const std::string& cause) {
  return {name, [=](RealRunner& runner) {
            runner.start_and_listen();
            runner.listener->signal(signal);
            runner.becomes(cause);
            runner.stays(cause, 10s);
            signal == SIGSTOP ? runner.listener->signal(SIGCONT) : runner.start_and_listen();
            runner.becomes("", 5s);
          }};
}

Trial without_connection(const std::string& name, bool was_listening) {
  return {name, [=](RealRunner& runner) {
            if (was_listening) runner.start_and_listen();
            runner.service.close_port();
            if (!was_listening) runner.start();
            runner.becomes("cannot_connect", 90s);
            runner.stays("cannot_connect", 60s);
            runner.service.open_port();
            runner.becomes("", 90s);
            runner.stays("", 60s);
          }};
}

void all_the_way_to_slack(RealRunner& runner) {
  const Folder folder;
  runner.start_and_listen();
  runner.cause(folder / "host.prom");
  const NodeExporter exporter(folder);
  const Prometheus prometheus(folder, {exporter.address});
  Servers servers;
  sim::Runner* listed = servers.act([&] { return &servers.world.add_runner("metal-1"); });
  const std::string address = free_address();
  const std::string config =
      folder.write("runnerwatch.yaml", fmt::format("poll: {{interval: 1s}}\ndetect: {{offline_after: 3s}}\nalerts: "
                                                   "{{group_wait: 3s}}\nhosts: {{prometheus: {{url: '{}'}}}}",
                                                   prometheus.url));
  const Process daemon({std::string(BUILD_DIR) + "/runnerwatch", "run", "--config", config, "--org", "acme",
                        "--api-url", servers.github_url, "--listen", address, "--state-dir", folder / "state"},
                       {"GITHUB_TOKEN=" + sim::token, "SLACK_WEBHOOK_URL=" + servers.slack_url});
  eventually([&] { return fetch({.url = "http://" + address + "/readyz"}).status == 200; });
  runner.service.fault = Fault::old_version;
  runner.becomes("version_refused");
  runner.cause(folder / "host.prom");
  servers.act([&] { listed->online = false; });
  const auto first_message = [&] {
    return servers.act(
        [&] { return servers.slack.messages.empty() ? "" : sim::as_read(servers.slack.messages[0].body); });
  };
  if (!eventually([&] { return contains(first_message(), "is of a version that GitHub refuses"); }))
    throw std::runtime_error("Slack was told: " + first_message() + daemon.err());
  fmt::print("{}", first_message());
}

std::vector<Trial> trials() {
  return {{"healthy",
           [](RealRunner& runner) {
             runner.start_and_listen();
             runner.stays("", 200s);
           }},
          {"listener_stalled",
           [](RealRunner& runner) {
             runner.start_and_listen();
             runner.service.fault = Fault::stalled_reply;
             // Only a legacy listener times out.
             const char* cause = runner.service.has_broker() ? "listener_hung" : "cannot_connect";
             runner.becomes(cause, 150s);
             runner.stays(cause, 200s);
           }},
          without_connection("cannot_connect", false),
          without_connection("connection_lost", true),
          at_the_start("session_conflict", Fault::session_conflict, "session_conflict"),
          at_the_start("registration_deleted", Fault::deleted, "registration_deleted"),
          at_the_start("version_refused", Fault::old_version, "version_refused"),
          at_the_start("clock_skew", Fault::wrong_clock, "clock_skew"),
          at_the_start("clock_skew_fatal", Fault::wrong_clock_as_deletion, "clock_skew"),
          by_signal("listener_hung", SIGSTOP, "listener_hung"),
          by_signal("killed", SIGKILL, "service_stopped"),
          by_signal("stopped", SIGINT, "service_stopped"),
          {"to_slack", all_the_way_to_slack, false}};
}

bool passes(const Trial& trial, const std::string& installation, bool has_broker) {
  const std::string name = trial.name + (has_broker ? "" : ", on the legacy protocol");
  try {
    RealRunner runner(installation, has_broker);
    trial.play(runner);
    fmt::print("ok      {}\n", name);
    return true;
  } catch (const std::exception& error) {
    fmt::print("FAILED  {}: {}\n", name, error.what());
    return false;
  }
}

// They mostly wait, so they overlap.
int play(const std::string& installation, const std::vector<std::string>& chosen) {
  std::vector<std::future<bool>> results;
  for (const Trial& trial : trials()) {
    for (const bool has_broker : {true, false}) {
      if ((!chosen.empty() && !holds(chosen, trial.name)) || (!has_broker && !trial.also_legacy)) continue;
      results.push_back(std::async(std::launch::async, passes, trial, installation, has_broker));
      std::this_thread::sleep_for(4s);
    }
  }
  const auto passed = std::ranges::count_if(results, [](std::future<bool>& result) { return result.get(); });
  fmt::print("{} of {} trials passed.\n", passed, results.size());
  return passed > 0 && passed == std::ssize(results) ? 0 : 1;
}

}  // namespace
}  // namespace runnerwatch::test

int main(int argc, char** argv) try {
  setlinebuf(stdout);
  if (argc < 2) throw std::runtime_error("give the runner's installation, as ./dev real-runner does");
  return runnerwatch::test::play(argv[1], {argv + 2, argv + argc});
} catch (const std::exception& error) {
  std::fprintf(stderr, "real-runner: %s\n", error.what());
  return 70;
}
