#include "app/driver.h"

#include "app/stall_watch.h"

namespace runnerwatch::app {
namespace {

std::uint64_t random_seed() {
  std::random_device device;
  return std::uniform_int_distribution<std::uint64_t>()(device);
}

}  // namespace

Driver::Driver(net::Loop& loop, const config::Config& config, core::State state, BeforeSending before_sending)
    : loop_(loop),
      monitor_(config.monitor, std::move(state), loop.now(), random_seed()),
      github_(loop, config.github_client),
      prometheus_(loop, config.prometheus_client),
      receivers_(loop, {.proxy = config.proxy}),
      commands_(loop),
      timer_(loop),
      before_sending_(std::move(before_sending)) {
  timer_.after({}, [this] { step(); });
}

void Driver::reconfigure(const config::Config& config) {
  github_.reconfigure(config.github_client);
  prometheus_.reconfigure(config.prometheus_client);
  monitor_.reconfigure(config.monitor);
  step();
}

void Driver::step() {
  if (wound_down_) {
    if (!monitor_.dispatcher().sending()) wound_down_();
    return;
  }
  const StallWatch stall(loop_, longest_stall_);
  const Time now = loop_.now();
  core::Monitor::Step step = monitor_.advance(now);
  if (!before_sending_(step.change)) core::Monitor::withhold(std::exchange(step.writes, {}), now);
  send(github_, step.writes);
  send(github_, step.github);
  send(prometheus_, step.prometheus);
  send(receivers_, step.receivers.requests);
  for (Command& command : step.receivers.commands) commands_.run(std::move(command), [this] { this->step(); });
  timer_.after(std::min<Duration>(monitor_.next_wake(now) - now, 1min), [this] { this->step(); });
}

void Driver::wind_down(std::function<void()> done) {
  wound_down_ = std::move(done);
  step();
}

void Driver::send(net::Client& client, std::vector<http::Call>& calls) {
  for (http::Call& call : calls) {
    client.send(std::move(call.request), [this, done = std::move(call.done)](const http::Result& result) {
      const StallWatch stall(loop_, longest_stall_);
      done(result, loop_.now());
      // Taking in a long listing is enough for one turn of the loop.
      timer_.after({}, [this] { step(); });
    });
  }
}

}  // namespace runnerwatch::app
