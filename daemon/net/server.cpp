#include "net/server.h"

#include <list>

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

constexpr std::uint32_t request_header_limit = 16384;
// Longer than the usual scrape intervals, so that Prometheus keeps its connection.
constexpr Duration read_timeout = 75s;
constexpr Duration write_timeout = 30s;
constexpr Duration pause_before_asking_again = 100ms;
// Beast gathers a chunk's header in the buffer, with no limit of its own.
constexpr std::size_t request_buffer_limit = std::size_t{4} * request_header_limit;
// Bodies are held before anyone has proved who sent them, so only a few may be large at once.
constexpr std::uint64_t largest_ordinary_body = std::uint64_t{1} << 20;
constexpr int most_large_bodies = 2;
// The kernel would take megabytes for a client that never reads, and each of its requests would be answered.
constexpr int send_buffer_bytes = 1 << 17;
constexpr std::size_t most_untaken_bytes = std::size_t{32} << 20;

using Parser = wire::request_parser<wire::string_body>;

http::Request from_wire(wire::request<wire::string_body>& message) {
  http::Request request{
      std::string(message.method_string()), std::string(message.target()), {}, std::move(message.body())};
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

http::Response say(int status, const std::string& why) {
  return {status, {{"Content-Type", "text/plain"}}, why + "\n"};
}

// Empty where the client has gone, and nobody is left to tell.
std::optional<http::Response> refusal(const error_code& error, std::uint64_t body_limit) {
  if (error == asio::error::no_buffer_space) return say(503, "too many large bodies are coming in at once");
  if (error == wire::error::header_limit || error == wire::error::buffer_overflow)
    return say(431, fmt::format("the headers are larger than {} KiB", request_header_limit >> 10));
  if (error == wire::error::body_limit)
    return say(413, fmt::format("the body is larger than {} MiB", body_limit >> 20));
  const bool malformed = error.category() == make_error_code(wire::error::bad_method).category();
  if (!malformed || error == wire::error::end_of_stream || error == wire::error::partial_message) return std::nullopt;
  return say(400, error.message());
}

// Closing with unread bytes would reset the connection, and the client might never see why it was refused.
asio::awaitable<void> let_client_finish(beast::tcp_stream& stream) {
  error_code error;
  auto noting_errors = asio::redirect_error(use_awaitable, error);
  stream.socket().shutdown(tcp::socket::shutdown_send, error);  // NOLINT(bugprone-unused-return-value): the same error.
  stream.expires_after(2s);
  std::string discarded(request_buffer_limit, '\0');
  const auto into = asio::buffer(discarded);
  while (!error) co_await stream.async_read_some(into, noting_errors);
}

}  // namespace

// Its tasks share it, since a reload may close a server while its clients are still being answered.
class Server::Listener : public std::enable_shared_from_this<Listener> {
 public:
  Listener(Loop& loop, const http::Address& address, Handler handler, ServerLimits limits)
      : loop_(loop), acceptor_(loop.context()), handler_(std::move(handler)), limits_(limits) {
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
  struct Reply {
    beast::tcp_stream* stream;
    std::size_t bytes;
  };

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
    const tcp::socket::send_buffer_size small(send_buffer_bytes);
    error_code ignored;
    socket.set_option(small, ignored);  // NOLINT(bugprone-unused-return-value): it returns the same error.
    beast::tcp_stream stream(std::move(socket));
    // The quietest client makes room, so that idle ones can't keep a scrape out.
    if (quietest_first_.size() >= limits_.connections) {
      quietest_first_.front()->close();
      quietest_first_.pop_front();
    }
    beast::flat_buffer buffer(request_buffer_limit);
    // Beast reads no more at a time than the buffer has room for.
    buffer.reserve(8192);
    for (bool open = true; open && acceptor_.is_open();) {
      quietest_first_.push_back(&stream);
      open = co_await answer(stream, buffer);
      quietest_first_.remove(&stream);
    }
  }

  asio::awaitable<error_code> read(beast::tcp_stream& stream, beast::flat_buffer& buffer, Parser& parser) {
    error_code error;
    auto noting_errors = asio::redirect_error(use_awaitable, error);
    parser.header_limit(request_header_limit);
    parser.body_limit(limits_.body);
    stream.expires_after(read_timeout);
    while (!error && !parser.is_header_done()) co_await wire::async_read_some(stream, buffer, parser, noting_errors);
    bool large = false;
    while (!error && !parser.is_done()) {
      if (!large && parser.content_length().value_or(parser.get().body().size()) > largest_ordinary_body) {
        if (large_bodies_ == most_large_bodies) co_return error_code(asio::error::no_buffer_space);
        large = true;
        ++large_bodies_;
      }
      co_await wire::async_read_some(stream, buffer, parser, noting_errors);
    }
    if (large) --large_bodies_;
    co_return error;
  }

  asio::awaitable<http::Response> deferred(std::function<http::Response()> later) {
    // The work of a client that has been closed to make room still waits its turn.
    if (deferred_ >= limits_.connections) co_return say(503, "too many queries are waiting");
    const auto response = std::make_shared<http::Response>();
    const auto done = std::make_shared<asio::steady_timer>(loop_.context(), asio::steady_timer::time_point::max());
    loop_.in_background([response, later = std::move(later)] { *response = later(); }, [done] { done->cancel(); });
    error_code woken;
    auto until_woken = asio::redirect_error(use_awaitable, woken);
    ++deferred_;
    co_await done->async_wait(until_woken);
    --deferred_;
    co_return std::move(*response);
  }

  void make_room_for_reply(beast::tcp_stream& stream, std::size_t bytes) {
    std::size_t untaken = bytes;
    for (const Reply& reply : replies_) untaken += reply.bytes;
    for (; untaken > most_untaken_bytes && !replies_.empty(); replies_.pop_front()) {
      replies_.front().stream->close();
      untaken -= replies_.front().bytes;
    }
    replies_.push_back({&stream, bytes});
  }

  // Whether the connection may carry another request.
  asio::awaitable<bool> answer(beast::tcp_stream& stream, beast::flat_buffer& buffer) {
    Parser parser;
    const error_code unread = co_await read(stream, buffer, parser);
    auto response = unread ? refusal(unread, limits_.body) : handler_(from_wire(parser.get()));
    if (!response) co_return false;
    for (asio::steady_timer pause(loop_.context()); response->ask_again;) {
      pause.expires_after(pause_before_asking_again);
      co_await pause.async_wait(use_awaitable);
      // The handler may be gone with its server.
      if (!stream.socket().is_open()) co_return false;
      response = handler_(from_wire(parser.get()));
    }
    if (response->later) response = co_await deferred(std::move(response->later));
    std::string().swap(parser.get().body());

    const bool keep_alive = !unread && parser.keep_alive();
    auto message = to_wire(std::move(*response));
    message.keep_alive(keep_alive);
    if (parser.get().method() == wire::verb::head) message.body().clear();
    error_code error;
    auto noting_errors = asio::redirect_error(use_awaitable, error);
    stream.expires_after(write_timeout);
    make_room_for_reply(stream, message.body().size());
    co_await wire::async_write(stream, message, noting_errors);
    std::erase_if(replies_, [&](const Reply& reply) { return reply.stream == &stream; });
    if (unread && !error) co_await let_client_finish(stream);
    co_return keep_alive && !error;
  }

  Loop& loop_;
  tcp::acceptor acceptor_;
  Handler handler_;
  ServerLimits limits_;
  int large_bodies_ = 0;
  std::size_t deferred_ = 0;
  std::list<beast::tcp_stream*> quietest_first_;
  std::list<Reply> replies_;  // That are being sent, the oldest first.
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
