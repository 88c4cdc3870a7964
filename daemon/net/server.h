#pragma once

#include <stdexcept>

#include "http/message.h"
#include "http/url.h"
#include "net/loop.h"

namespace runnerwatch::net {

struct ListenError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct ServerLimits {
  std::size_t connections = 256;
  std::uint64_t body = std::uint64_t{1} << 20;
};

// Plain HTTP/1.1. HEAD reaches the handler as GET.
class Server {
 public:
  using Handler = std::function<http::Response(const http::Request&)>;

  // Listens at once, or throws ListenError.
  Server(Loop& loop, const http::Address& address, Handler handler, ServerLimits limits = {});
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  // With the port that was chosen, if port 0 was asked for.
  http::Address address() const;

 private:
  class Listener;
  std::shared_ptr<Listener> listener_;
};

}  // namespace runnerwatch::net
