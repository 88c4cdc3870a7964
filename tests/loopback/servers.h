#pragma once

#include <atomic>
#include <list>
#include <mutex>
#include <thread>

#include "net/server.h"
#include "sim/github.h"
#include "sim/inbox.h"

namespace runnerwatch::test {

// The simulated GitHub and receivers on loopback ports, in real time, served by a thread of their own.
class Servers {
 public:
  // On consecutive ports from this one, or else on free ones.
  explicit Servers(int first_port = 0);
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
  std::string pager_url;
  std::string bot_url;
  // How long a receiver takes to answer after it has taken a message.
  std::atomic<Duration> receiver_delay{};

  sim::World world;
  sim::GitHub github;
  sim::Inbox slack{sim::Inbox::Kind::slack};
  sim::Inbox hook{sim::Inbox::Kind::webhook};
  sim::Inbox pager{sim::Inbox::Kind::pagerduty};
  sim::Inbox bot{sim::Inbox::Kind::slack_bot};

 private:
  std::string serve(const net::Server::Handler& handler);
  std::string serve(sim::Inbox& inbox);
  std::string listen(const net::Server::Handler& handler);

  int next_port_;
  std::mutex mutex_;
  net::Loop loop_;
  std::list<net::Server> servers_;
  std::thread thread_;
};

}  // namespace runnerwatch::test
