#pragma once

#include <functional>

#include "config/config.h"
#include "core/monitor.h"
#include "net/client.h"
#include "net/loop.h"

namespace runnerwatch::app {

// Runs a monitor in real time: sends what it asks for, and wakes it when it is due.
class Driver {
 public:
  using Observer = std::function<void(const core::Monitor&)>;

  // `after_step` is called each time that the monitor has moved on.
  Driver(net::Loop& loop, const config::Config& config, Observer after_step = {});

  const core::Monitor& monitor() const { return monitor_; }

 private:
  void step();
  void send(net::Client& client, std::vector<http::Call>& calls);

  net::Loop& loop_;
  core::Monitor monitor_;
  net::Client github_;
  net::Client receivers_;
  net::Timer timer_;
  Observer after_step_;
};

}  // namespace runnerwatch::app
