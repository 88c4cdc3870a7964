#pragma once

#include <optional>

#include <boost/asio/ssl.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <poll.h>

#include "base/time.h"

namespace runnerwatch::net {

inline constexpr std::uint32_t header_limit = 65536;
// Beast gathers a chunk's header in the buffer, with no limit of its own.
inline constexpr std::size_t buffer_limit = std::size_t{2} * header_limit;

struct Connection {
  explicit Connection(boost::asio::io_context& context) : socket(context) {}

  // Nothing else makes an idle one readable.
  bool was_closed() {
    pollfd watched{.fd = socket.socket().native_handle(), .events = POLLIN};
    return poll(&watched, 1, 0) != 0;
  }

  boost::beast::tcp_stream socket;
  std::shared_ptr<boost::asio::ssl::context> trust;
  std::optional<boost::asio::ssl::stream<boost::beast::tcp_stream&>> tls;
  boost::beast::flat_buffer buffer{buffer_limit};
  Time idle_since;
};

}  // namespace runnerwatch::net
