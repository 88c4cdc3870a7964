#pragma once

#include "config/config.h"
#include "core/monitor.h"
#include "net/commands.h"

namespace runnerwatch::app {

// Runs a monitor in real time: sends what it asks for, and wakes it when it is due.
class Driver {
 public:
  // Called each time that the monitor has moved on, before anything is sent. Returns whether all is stored.
  using BeforeSending = std::function<bool(core::Change)>;

  Driver(net::Loop& loop, const config::Config& config, core::State state, BeforeSending before_sending);

  void reconfigure(const config::Config& config);
  // Moves the monitor on now, as after a change from outside.
  void step();
  // Starts nothing more, and calls `done` once no delivery is under way.
  void wind_down(std::function<void()> done);

  core::Monitor& monitor() { return monitor_; }
  Duration longest_stall() const { return longest_stall_; }

 private:
  void send(net::Client& client, std::vector<http::Call>& calls);

  net::Loop& loop_;
  core::Monitor monitor_;
  net::Client github_;
  net::Client prometheus_;
  net::Client receivers_;
  net::Commands commands_;
  net::Timer timer_;
  BeforeSending before_sending_;
  std::function<void()> wound_down_;
  Duration longest_stall_{};
};

}  // namespace runnerwatch::app
