// What reaches us from runners' machines: the files that jobs can write, and Prometheus's replies.
#include <boost/json/parse.hpp>
#include <fmt/format.h>

#include "base/text.h"
#include "fuzz/targets.h"
#include "host/output.h"
#include "loopback/system.h"
#include "machines/round.h"
#include "text/phrases.h"

namespace runnerwatch::fuzz {
namespace {

// 2026-12-27 12:47 UTC, a minute after the seeds' entries.
constexpr Time checked_at{1'798'375'620s};

void diagnose_and_show(const host::Observation& seen) {
  const host::Report report{{host::diagnose(seen)}};
  boost::json::parse(host::as_json(report));
  for (const std::string& line : split(host::as_text(report), '\n'))
    require(printable(line) == line, "nothing printed steers a terminal");
  for (const std::string& line : split(host::as_metrics(report, checked_at), '\n')) {
    require(line.empty() || line.starts_with("# ") || line.starts_with("runnerwatch_host_"), "no series is forged");
    require(printable(line) == line, "node_exporter can read it");
  }
}

void listener_log(const std::string& input) {
  host::is_of_another_command(input);
  host::shows_a_registration(input);
  host::Observation seen{.directory = "/runner",
                         .now = checked_at,
                         .booted = checked_at - one_day,
                         .installation = {.is_registered = true, .name = "metal-1"},
                         .log = host::read_listener_log(input)};
  require(seen.log->version.find_first_not_of("0123456789.") == std::string::npos, "no text of the log is kept");
  diagnose_and_show(seen);
  seen.listener = {.age = 1h};
  seen.traffic.emplace();
  diagnose_and_show(seen);
}

std::string log_of(std::initializer_list<std::string_view> entries) {
  std::string log;
  for (const std::string_view entry : entries) log += fmt::format("[2026-12-27 12:46:17Z {}\n", entry);
  return log;
}

// The first line is .service, and the rest .runner.
void runner_settings(const std::string& input) {
  static const test::Folder home;
  home.write(".service", input.substr(0, input.find('\n')));
  home.write(".runner", input.substr(input.find('\n') + 1));
  try {
    diagnose_and_show({.now = checked_at, .installation = host::read_installation(host::Directory(home / ""))});
  } catch (const host::Unreadable& error) {
    require(contains(error.what(), ".runner"), "an error names the file");
  }
}

// A line for each reply of a round.
void prometheus_round(const std::string& input) {
  const fleet::LossWindow window{checked_at - 10min, checked_at - 5min, checked_at - 2min};
  machines::Round round({"http://prometheus.test"}, machines::Losses{{"metal-1", window}, {"pod-1", window}},
                        checked_at);
  for (const std::string& body : split(input, '\n')) {
    if (round.is_done()) break;
    round.request();
    round.take(http::Response{200, {}, body});
  }
  for (const auto& [runner, evidence] : round.evidence())
    require(round.losses().contains(runner) && text::in_words(evidence.sign).size() < 2000,
            "a cause is brief, and of a lost runner");
}

std::vector<std::string> rounds() {
  const auto reply_of = [](const std::string& rows) { return R"({"data": {"result": [)" + rows + "]}}\n"; };
  const std::string location =
      reply_of(R"({"metric": {"instance": "a", "job": "n", "nodename": "metal-1"}, "value": [1798375620, "1"]},)"
               R"({"metric": {"pod": "pod-1", "node": "k"}, "value": [1798375620, "1"]})");
  std::vector<std::string> seeds;
  for (const char* signal :
       {"alive", "killed", "booted", "skewed", "full", "stopped", "reported", "evicted", "pod_killed"}) {
    const auto row = [&](std::string_view labels) {
      return fmt::format(R"({{"metric": {{"signal": "{}", {}}}, "values": [[1798375300, "1"], [1798375400, "900"]]}})",
                         signal, labels);
    };
    seeds.push_back(location +
                    reply_of(row(R"("instance": "a", "job": "n", "runner": "metal-1", "cause": "listener_hung")") +
                             "," + row(R"("pod": "pod-1", "reason": "Evicted")")));
  }
  return seeds;
}

}  // namespace

std::vector<Target> targets_of_machines() {
  return {{"listener-logs",
           listener_log,
           {log_of({"INFO Listener] Version: 2.324.0", "INFO CommandSettings] Command 'run': 'True'",
                    "INFO BrokerMessageListener] Session created.", "INFO Runner] Acknowledging runner request",
                    "INFO Terminal] WRITE LINE: 2026-12-27 12:46:17Z: Running job: test"}),
            log_of({"ERR  Listener] Current server time is 12/27/2026 13:46:17",
                    "INFO Listener] Runner execution has finished with return code 1"}),
            log_of({"ERR  Terminal] WRITE ERROR: Runner connect error: Connection refused",
                    "INFO MessageListener] Sleeping for 30 seconds before retrying."})}},
          {"runner-settings",
           runner_settings,
           {"actions.runner.acme.metal-1.service\n\xEF\xBB\xBF"
            R"({"agentName": "a\"\n\u001b", "workFolder": "/w", "disableUpdate": "True", "ephemeral": true})"}},
          {"prometheus", prometheus_round, rounds()}};
}

}  // namespace runnerwatch::fuzz
