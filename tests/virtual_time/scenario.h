#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <boost/json/value.hpp>

#include "core/monitor.h"
#include "sim/github.h"
#include "sim/inbox.h"

namespace runnerwatch::test {

// The real decoder, planner, detectors and alerting against the simulator, in virtual time, with default settings.
class Scenario {
 public:
  Scenario();

  // The first call starts the monitor, with `options` as they are then.
  void run_for(Duration duration);
  // How long it took; `limit` if it never came true.
  Duration run_until(const std::function<bool()>& condition, Duration limit);
  // How long it took for an incident of this kind to be open.
  Duration time_to(std::string_view kind, Duration limit = 1h);

  std::string get(const std::string& path) const;
  int status_of(const std::string& path) const;
  // Those that are open, of one kind or of all.
  std::vector<boost::json::value> incidents(std::string_view kind = "") const;
  // Throws unless exactly one is open.
  boost::json::value incident(std::string_view kind) const;
  const core::Monitor& monitor() const { return *monitor_; }

  sim::World world;
  sim::GitHub github;
  sim::Inbox slack{sim::Inbox::Kind::slack};
  sim::Inbox hook{sim::Inbox::Kind::webhook};
  core::Options options;
  Duration latency = 250ms;
  Duration github_clock_lead{};

 private:
  void step();
  void send(http::Call call, const std::function<http::Response(const http::Request&)>& server);
  http::Response respond(const std::string& path) const;

  Time now_;
  std::unique_ptr<core::Monitor> monitor_;
  std::multimap<Time, std::function<void()>> replies_;
};

}  // namespace runnerwatch::test
