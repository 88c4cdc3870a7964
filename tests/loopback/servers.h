#pragma once

#include <list>
#include <mutex>
#include <thread>

#include "net/server.h"
#include "sim/github.h"
#include "sim/inbox.h"

namespace runnerwatch::test {

// The simulated GitHub, Slack and webhook on loopback ports, in real time, served by a thread of their own.
class Servers {
 public:
  Servers();
  ~Servers();

  // Reads or changes the simulation, which only such a step may touch.
  template <typename Step>
  auto act(const Step& step) {
    const std::lock_guard lock(mutex_);
    world.now = loop_.now();
    return step();
  }

  std::string github_url;
  std::string slack_url;
  std::string hook_url;

  sim::World world;
  sim::GitHub github;
  sim::Inbox slack{sim::Inbox::Kind::slack};
  sim::Inbox hook{sim::Inbox::Kind::webhook};

 private:
  std::string serve(const net::Server::Handler& handler);

  std::mutex mutex_;
  net::Loop loop_;
  std::list<net::Server> servers_;
  std::thread thread_;
};

}  // namespace runnerwatch::test
