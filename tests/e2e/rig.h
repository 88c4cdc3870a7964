#pragma once

#include <csignal>
#include <optional>

#include <boost/json/parse.hpp>
#include <fmt/format.h>

#include "loopback/servers.h"
#include "loopback/system.h"
#include "sim/views.h"
#include "support/catch.h"

namespace runnerwatch::test {

inline const std::string program = BUILD_DIR "/asan/runnerwatch";

// The built program between the simulated GitHub and Slack, with its thresholds shrunk to seconds.
class Rig : public Servers {
 public:
  Rig();

  // Writes the configuration, and adds the program and the flags to the words.
  std::vector<std::string> command(std::vector<std::string> words) const;
  Process::Outcome cli(std::vector<std::string> words);
  // Waits until `route` answers 200.
  void start(const std::string& route = "/readyz");
  // Checks that it exits 0 in time, which also means that the sanitizers found nothing.
  Process::Outcome stop();

  std::string get(const std::string& route) const { return fetch_as_admin(address, route, state_dir).body; }
  // Looks at the simulation until the condition holds.
  bool await(const std::function<bool()>& condition);

  Folder folder;
  std::string state_dir = folder / "home/.local/state/runnerwatch";
  std::string address = free_address();
  std::string api_url = github_url;
  std::string more_config;
  std::vector<std::string> environment;
  std::optional<Process> daemon;
};

}  // namespace runnerwatch::test
