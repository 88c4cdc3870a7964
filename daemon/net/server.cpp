#include "net/server.h"

#include <list>
#include <utility>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http.hpp>
#include <fmt/format.h>

#include "net/spawn.h"

namespace runnerwatch::net {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace wire = beast::http;
using asio::use_awaitable;
using asio::ip::tcp;
using boost::system::error_code;

constexpr std::uint32_t header_limit = 16384;
// Longer than the usual scrape intervals, so that Prometheus keeps its connection.
constexpr Duration read_timeout = 75s;
constexpr Duration write_timeout = 30s;

http::Request from_wire(wire::request<wire::string_body>& message) {
  http::Request request{message.method() == wire::verb::head ? "GET" : std::string(message.method_string()),
                        std::string(message.target()),
                        {},
                        std::move(message.body())};
  for (const auto& field : message) request.headers.emplace_back(field.name_string(), field.value());
  return request;
}

wire::response<wire::string_body> to_wire(http::Response response) {
  wire::response<wire::string_body> message;
  message.result(static_cast<unsigned>(response.status));
  for (const auto& [name, value] : response.headers) message.insert(name, value);
  message.body() = std::move(response.body);
  message.prepare_payload();
  return message;
}

// Empty where the client has gone, and nobody is left to tell.
std::optional<http::Response> refusal(const error_code& error) {
  const bool malformed = error.category() == make_error_code(wire::error::bad_method).category();
  if (!malformed || error == wire::error::end_of_stream || error == wire::error::partial_message) return std::nullopt;
  int status = 400;
  if (error == wire::error::header_limit) status = 431;
  if (error == wire::error::body_limit) status = 413;
  return http::Response{status, {{"Content-Type", "text/plain"}}, error.message() + "\n"};
}

}  // namespace

// Its tasks share it, since a reload may close a server while its clients are still being answered.
class Server::Listener : public std::enable_shared_from_this<Listener> {
 public:
  Listener(Loop& loop, const http::Address& address, Handler handler, ServerLimits limits)
      : acceptor_(loop.context()), handler_(std::move(handler)), limits_(limits) {
    tcp::resolver resolver(loop.context());
    const tcp::endpoint endpoint =
        *resolver.resolve(address.host, address.port, tcp::resolver::numeric_service).begin();
    acceptor_ = tcp::acceptor(loop.context(), endpoint);
  }

  void start() { spawn(acceptor_.get_executor(), accept(shared_from_this())); }

  void close() {
    error_code ignored;
    acceptor_.close(ignored);  // NOLINT(bugprone-unused-return-value): it returns the same error.
    for (beast::tcp_stream* stream : quietest_first_) stream->close();
  }

  http::Address address() const {
    const auto endpoint = acceptor_.local_endpoint();
    return {endpoint.address().to_string(), std::to_string(endpoint.port())};
  }

 private:
  asio::awaitable<void> accept(std::shared_ptr<Listener> self) {
    asio::steady_timer pause(acceptor_.get_executor());
    error_code error;
    auto noting_errors = asio::redirect_error(use_awaitable, error);
    while (acceptor_.is_open()) {
      tcp::socket socket = co_await acceptor_.async_accept(noting_errors);
      if (!error) {
        spawn(acceptor_.get_executor(), serve(self, std::move(socket)));
        continue;
      }
      // Out of descriptors, most likely: trying again at once would spin.
      pause.expires_after(100ms);
      co_await pause.async_wait(use_awaitable);
    }
  }

  asio::awaitable<void> serve([[maybe_unused]] std::shared_ptr<Listener> self, tcp::socket socket) {
    beast::tcp_stream stream(std::move(socket));
    // The quietest client makes room, so that idle ones can't keep a scrape out.
    if (quietest_first_.size() >= limits_.connections) {
      quietest_first_.front()->close();
      quietest_first_.pop_front();
    }
    beast::flat_buffer buffer;
    // Beast reads no more at a time than the buffer has room for.
    buffer.reserve(8192);
    for (bool open = true; open && acceptor_.is_open();) {
      quietest_first_.push_back(&stream);
      open = co_await answer(stream, buffer);
      quietest_first_.remove(&stream);
    }
  }

  // Whether the connection may carry another request.
  asio::awaitable<bool> answer(beast::tcp_stream& stream, beast::flat_buffer& buffer) {
    error_code error;
    auto noting_errors = asio::redirect_error(use_awaitable, error);
    wire::request_parser<wire::string_body> parser;
    parser.header_limit(header_limit);
    parser.body_limit(limits_.body);
    stream.expires_after(read_timeout);
    co_await wire::async_read(stream, buffer, parser, noting_errors);

    auto response = error ? refusal(error) : handler_(from_wire(parser.get()));
    if (!response) co_return false;
    const bool keep_alive = !error && parser.keep_alive();
    auto message = to_wire(std::move(*response));
    message.keep_alive(keep_alive);
    if (parser.get().method() == wire::verb::head) message.body().clear();
    stream.expires_after(write_timeout);
    co_await wire::async_write(stream, message, noting_errors);
    co_return keep_alive && !error;
  }

  tcp::acceptor acceptor_;
  Handler handler_;
  ServerLimits limits_;
  std::list<beast::tcp_stream*> quietest_first_;
};

Server::Server(Loop& loop, const http::Address& address, Handler handler, ServerLimits limits) {
  try {
    listener_ = std::make_shared<Listener>(loop, address, std::move(handler), limits);
    listener_->start();
  } catch (const boost::system::system_error& error) {
    throw ListenError(fmt::format("can't listen on {}: {}", address.text(), error.code().message()));
  }
}

Server::~Server() { listener_->close(); }

http::Address Server::address() const { return listener_->address(); }

}  // namespace runnerwatch::net
