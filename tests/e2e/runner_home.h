#pragma once

#include <filesystem>

#include "e2e/rig.h"

namespace runnerwatch::test {

inline const std::string host_program = BUILD_DIR "/runnerwatch-host";

// Entries in the form that runner 2.324.0 writes them, each without its time.
namespace logged {
inline const Names start{"INFO Listener] Version: 2.324.0", "INFO CommandSettings] Flag 'version': 'False'",
                         "INFO CommandSettings] Command 'run': 'True'",
                         "INFO BrokerMessageListener] Attempt to create session."};
inline const Names listening{"INFO BrokerMessageListener] Session created.",
                             "INFO Terminal] WRITE LINE: 2026-12-27 12:46:17Z: Listening for Jobs"};
inline const Names conflict{"ERR  BrokerMessageListener] Catch exception during create session.",
                            "ERR  Terminal] WRITE ERROR: A session for this runner already exists.",
                            "ERR  Terminal] WRITE ERROR: 2026-12-27 12:46:17Z: Runner connect error: Error: Conflict. "
                            "Retrying until reconnected.",
                            "INFO BrokerMessageListener] Sleeping for 30 seconds before retrying."};
}  // namespace logged

// A runner's directory. Its listener is a copy of sleep.
struct RunnerHome : Folder {
  RunnerHome() {
    for (const char* name : {"_diag", "bin"}) std::filesystem::create_directory(*this / name);
    std::filesystem::copy_file("/bin/sleep", *this / "bin/Runner.Listener");
    write(".runner", "\xEF\xBB\xBF{\"agentId\": 7, \"agentName\": \"metal-1\", \"workFolder\": \"_work\"}");
  }

  // Adds to the log, or with a new name begins another.
  void log(const Names& entries, Duration ago = {}, const std::string& name = "20261227-124617") const {
    const Time at = wall_clock() - ago;
    const std::string file = fmt::format("_diag/Runner_{}-utc.log", name);
    std::string text = std::filesystem::exists(*this / file) ? read_file(*this / file) : "";
    for (const std::string& entry : entries) text += fmt::format("[{} {}\n", iso_time(at).replace(10, 1, " "), entry);
    write(file, text);
  }

  void start_listener() { listener.emplace(Names{*this / "bin/Runner.Listener", "1000"}); }

  Process::Outcome check(Names flags = {"--json"}) const {
    flags.insert(flags.begin(), {"env", fmt::format("PATH={}:/usr/bin:/bin", *this / "bin"), host_program, *this / ""});
    return Process(flags).wait();
  }

  boost::json::value diagnosis() const {
    const Process::Outcome outcome = check();
    INFO(outcome.err);
    boost::json::value runner = boost::json::parse(outcome.out).at("runners").at(0);
    CHECK(outcome.code == (runner.at("cause").is_null() ? 0 : 1));
    return runner;
  }

  std::string cause() const { return field(diagnosis(), "cause"); }

  std::optional<Process> listener;
};

}  // namespace runnerwatch::test
