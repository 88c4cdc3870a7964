#pragma once

#include <optional>

#include "net/server.h"

namespace runnerwatch::app {

// A server that a reload can open, move or close.
class Listener {
 public:
  Listener(net::Loop& loop, net::Server::Handler handler, net::ServerLimits limits = {});

  // Throws net::ListenError, and then stays where it was.
  void move_to(const std::optional<http::Address>& address);

 private:
  void open(const std::optional<http::Address>& address);

  net::Loop& loop_;
  net::Server::Handler handler_;
  net::ServerLimits limits_;
  std::optional<http::Address> address_;
  std::optional<net::Server> server_;
};

}  // namespace runnerwatch::app
