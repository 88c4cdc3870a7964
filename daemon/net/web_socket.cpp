#include "net/web_socket.h"

#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/websocket.hpp>
#include <boost/beast/websocket/ssl.hpp>

#include "http/url.h"
#include "net/connection.h"
#include "net/spawn.h"

namespace runnerwatch::net {

struct WebSocket::State {
  Handlers handlers;
  http::Url url;
  std::shared_ptr<Connection> connection;
  bool is_wanted = true;
};

namespace {

namespace websocket = boost::beast::websocket;

template <typename Stream>
boost::asio::awaitable<void> answer_frames(Stream& stream, std::shared_ptr<WebSocket::State> state) {
  websocket::stream<Stream&, false> socket(stream);
  // Slack's own client gives up after 30 s of silence.
  socket.set_option(
      websocket::stream_base::timeout{.handshake_timeout = 15s, .idle_timeout = 30s, .keep_alive_pings = true});
  socket.read_message_max(std::size_t{1} << 20);
  const std::string host = state->url.origin.authority();
  const std::string target = state->url.target();
  std::string why;
  try {
    co_await socket.async_handshake(host, target, boost::asio::use_awaitable);
    while (state->is_wanted) {
      std::string frame;
      auto buffer = boost::asio::dynamic_buffer(frame);
      co_await socket.async_read(buffer, boost::asio::use_awaitable);
      const std::string reply = state->is_wanted ? state->handlers.answer(frame) : "";
      const auto bytes = boost::asio::buffer(reply);
      if (!reply.empty()) co_await socket.async_write(bytes, boost::asio::use_awaitable);
    }
  } catch (const boost::system::system_error& error) {
    why = "the connection to " + host + " ended: " + error.code().message();
  }
  if (state->is_wanted) state->handlers.ended(why);
}

}  // namespace

WebSocket::WebSocket(Client& client, const std::string& url, Handlers handlers) : state_(std::make_shared<State>()) {
  state_->handlers = std::move(handlers);
  const auto parsed = url.starts_with("ws") ? http::parse_url("http" + url.substr(2)) : std::nullopt;
  if (!parsed || (!parsed->origin.tls && !parsed->origin.address.is_loopback())) {
    state_->handlers.ended("the address that was given for it is not wss");
    return;
  }
  state_->url = *parsed;
  client.open(parsed->origin, [state = state_](std::shared_ptr<Connection> opened, const std::string& problem) {
    if (!state->is_wanted) return;
    if (!opened) return state->handlers.ended(problem);
    state->connection = std::move(opened);
    Connection& connection = *state->connection;
    connection.socket.expires_never();
    spawn(connection.socket.get_executor(),
          connection.tls ? answer_frames(*connection.tls, state) : answer_frames(connection.socket, state));
  });
}

WebSocket::~WebSocket() {
  state_->is_wanted = false;
  if (state_->connection) state_->connection->socket.close();
}

}  // namespace runnerwatch::net
