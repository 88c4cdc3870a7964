#pragma once

#include "app/driver.h"
#include "notify/slack_buttons.h"

namespace runnerwatch::app {

// Keeps a connection in Socket Mode for each Slack app whose messages have buttons, and takes their presses.
class SlackSockets {
 public:
  SlackSockets(net::Loop& loop, Driver& driver, const config::Config& config);
  ~SlackSockets();

  void reconfigure(const config::Config& config);

  // Why presses can't arrive; empty if they can.
  std::string error() const;

 private:
  class Link;

  void take(const notify::Press& press, const std::string& app_token);

  net::Loop& loop_;
  Driver& driver_;
  net::Client client_;
  std::map<std::string, notify::SlackOptions> receivers_;  // By name.
  // By address and token. Slack gives each press to only one of an app's connections.
  std::map<std::string, std::shared_ptr<Link>> links_;
};

}  // namespace runnerwatch::app
