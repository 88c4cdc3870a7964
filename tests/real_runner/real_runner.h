#pragma once

#include "real_runner/mock_service.h"

namespace runnerwatch::test {

// GitHub's own runner, called metal-1, and registered with a mock service and with nothing else.
class RealRunner {
 public:
  RealRunner(const std::filesystem::path& installation, bool has_broker);

  void start();
  // Until its first poll.
  void start_and_listen();
  // What runnerwatch-host says; empty for a healthy runner.
  std::string cause(const std::string& textfile = "") const;
  // Each throws if it doesn't come true.
  void becomes(const std::string& expected, Duration patience = 60s) const;
  void stays(const std::string& expected, Duration length) const;

  MockService service;
  Folder home;
  std::optional<Process> listener;

 private:
  std::vector<std::string> environment_;
};

}  // namespace runnerwatch::test
