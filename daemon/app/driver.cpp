#include "app/driver.h"

#include <random>

namespace runnerwatch::app {
namespace {

std::uint64_t random_seed() {
  std::random_device device;
  return std::uniform_int_distribution<std::uint64_t>()(device);
}

}  // namespace

Driver::Driver(net::Loop& loop, const config::Config& config, Observer after_step)
    : loop_(loop),
      monitor_(config.monitor, loop.now(), random_seed()),
      github_(loop, {.ca_file = config.ca_file}),
      receivers_(loop, {}),
      timer_(loop),
      after_step_(std::move(after_step)) {
  timer_.after({}, [this] { step(); });
}

void Driver::step() {
  const Time now = loop_.now();
  core::Monitor::Calls calls = monitor_.advance(now);
  send(github_, calls.github);
  send(receivers_, calls.receivers);
  timer_.after(std::min<Duration>(monitor_.next_wake(now) - now, 1min), [this] { step(); });
  if (after_step_) after_step_(monitor_);
}

void Driver::send(net::Client& client, std::vector<http::Call>& calls) {
  for (http::Call& call : calls) {
    client.send(std::move(call.request), [this, done = std::move(call.done)](const http::Result& result) {
      done(result, loop_.now());
      step();
    });
  }
}

}  // namespace runnerwatch::app
