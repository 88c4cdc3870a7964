#pragma once

#include <atomic>
#include <list>
#include <thread>

#include <boost/json/value.hpp>

#include "loopback/system.h"

namespace runnerwatch::test {

// What GitHub's runner needs of the service to register and to listen, on loopback. It must hold a poll open, stop a
// reply halfway and close its port, so it has a thread for each connection, and not the daemon's server.
class MockService {
 public:
  enum class Fault {
    none,
    session_conflict,
    deleted,
    old_version,
    wrong_clock,
    wrong_clock_as_deletion,
    stalled_reply
  };

  explicit MockService(bool has_broker);

  bool has_broker() const { return has_broker_; }
  ~MockService();

  void open_port();
  void close_port();

  const std::string address = free_address();
  std::atomic<Fault> fault = Fault::none;
  std::atomic<int> polls = 0;

 private:
  struct Reply {
    int status = 200;
    boost::json::value body;
  };

  void converse(int connection);
  Reply answer(std::string_view method, std::string_view route, const std::string& body);
  Reply token() const;
  Reply poll();

  bool has_broker_;
  std::atomic<bool> is_open_ = false;
  int port_ = -1;
  std::thread acceptor_;
  std::list<std::jthread> conversations_;
};

}  // namespace runnerwatch::test
