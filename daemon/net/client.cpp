#include "net/client.h"

#include <map>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http.hpp>
#include <fmt/format.h>

#include "base/build_info.h"
#include "base/text.h"
#include "http/gzip.h"
#include "net/connection.h"
#include "net/spawn.h"

namespace runnerwatch::net {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace wire = beast::http;
using asio::use_awaitable;
using asio::ip::tcp;
using boost::system::error_code;
using boost::system::system_error;

constexpr std::size_t largest_sampled_body = std::size_t{256} << 20;
constexpr std::size_t idle_connections_per_origin = 8;
// Firewalls forget quiet connections without a word, and a request on one would wait out its time-out.
constexpr Duration longest_idle = 50s;

struct Exchange {
  http::Origin origin;
  wire::request<wire::string_body> request;
  std::optional<wire::response_parser<wire::string_body>> reply{std::in_place};
  std::size_t body_limit = 0;
  std::unique_ptr<Connection> connection;
  std::string_view step;
  std::optional<http::Proxy> proxy;  // Until the tunnel is open.
  unsigned proxy_status = 0;
  std::size_t enough_bytes = 0;

  void await_reply() {
    reply.emplace();
    reply->header_limit(header_limit);
    reply->body_limit(body_limit);
  }

  bool has_enough() const {
    return reply->is_done() || (enough_bytes > 0 && reply->get().body().size() >= enough_bytes);
  }
};

// getaddrinfo can't be cancelled, so its result goes to shared state that outlives a time-out.
struct Lookup {
  explicit Lookup(asio::io_context& context) : resolver(context), timer(context) {}

  tcp::resolver resolver;
  asio::steady_timer timer;
  error_code error = beast::error::timeout;
  tcp::resolver::results_type addresses;
};

std::shared_ptr<Lookup> start_lookup(asio::io_context& context, const http::Address& address, Duration timeout) {
  auto lookup = std::make_shared<Lookup>(context);
  lookup->timer.expires_after(timeout);
  lookup->resolver.async_resolve(address.host, address.port, tcp::resolver::numeric_service,
                                 [lookup](error_code error, tcp::resolver::results_type addresses) {
                                   lookup->error = error;
                                   lookup->addresses = std::move(addresses);
                                   lookup->timer.cancel();
                                 });
  return lookup;
}

void expect_host(SSL* session, const std::string& host) {
  if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), host.c_str()) == 1) return;
  if (SSL_set1_host(session, host.c_str()) != 1 || SSL_set_tlsext_host_name(session, host.c_str()) != 1) {
    throw system_error(asio::error::invalid_argument);
  }
}

void prepare(Exchange& exchange, const http::Url& url, const http::Request& request) {
  exchange.origin = url.origin;
  auto& message = exchange.request;
  message.method_string(request.method);
  message.target(url.target());
  message.set(wire::field::host, url.origin.authority());
  message.set(wire::field::user_agent, user_agent());
  exchange.enough_bytes = request.enough_bytes;
  // Part of a gzipped body couldn't be checked.
  message.set(wire::field::accept_encoding, request.enough_bytes > 0 ? "identity" : "gzip");
  for (const auto& [name, value] : request.headers) message.set(name, value);
  message.body() = request.body;
  message.prepare_payload();
}

http::Result unpack(Exchange& exchange, std::size_t body_limit) {
  auto message = exchange.reply->release();
  http::Response response{static_cast<int>(message.result_int()), {}, std::move(message.body())};
  for (const auto& field : message) response.headers.emplace_back(field.name_string(), field.value());
  if (response.body.empty() || !equal_ignoring_case(http::header(response.headers, "Content-Encoding"), "gzip")) {
    return response;
  }
  try {
    response.body = http::gunzip(response.body, body_limit);
    return response;
  } catch (const http::GzipError& error) {
    return http::Error{fmt::format("can't use the reply of {}: {}", exchange.origin.authority(), error.what())};
  }
}

std::string cause_of(const Exchange& exchange, const error_code& error) {
  if (error == beast::error::timeout) return "timed out";
  if (error == wire::error::body_limit) return fmt::format("its body is larger than {} MiB", exchange.body_limit >> 20);
  if (error == wire::error::header_limit || error == wire::error::buffer_overflow)
    return fmt::format("its headers are larger than {} KiB", header_limit >> 10);
  return error == wire::error::partial_message ? "it is cut short" : error.message();
}

http::Error explain(const Exchange& exchange, const error_code& error) {
  const std::string host = exchange.proxy ? "the proxy " + exchange.proxy->address.text() : exchange.origin.authority();
  if (exchange.proxy_status != 0) {
    return {fmt::format("{} answered {} for {}; check {}", host, exchange.proxy_status, exchange.origin.authority(),
                        exchange.proxy_status == 407 || exchange.proxy_status == 401
                            ? "the user and password in HTTPS_PROXY"
                            : "its rules, or NO_PROXY")};
  }
  if (exchange.connection->tls) {
    const long result = SSL_get_verify_result(exchange.connection->tls->native_handle());
    if (result != X509_V_OK) {
      return {fmt::format("the certificate of {} is not trusted: {}", host, X509_verify_cert_error_string(result)),
              true};
    }
  }
  return {fmt::format("can't {} {}: {}", exchange.step, host, cause_of(exchange, error))};
}

bool use_certificate(asio::ssl::context& context, const std::string& cert_file, const std::string& key_file) {
  // OpenSSL would otherwise ask the terminal for an encrypted key's password.
  SSL_CTX_set_default_passwd_cb(context.native_handle(), [](char*, int, int, void*) { return -1; });
  const bool is_usable =
      SSL_CTX_use_certificate_chain_file(context.native_handle(), cert_file.c_str()) == 1 &&
      SSL_CTX_use_PrivateKey_file(context.native_handle(), key_file.c_str(), SSL_FILETYPE_PEM) == 1 &&
      SSL_CTX_check_private_key(context.native_handle()) == 1;
  ERR_clear_error();
  return is_usable;
}

}  // namespace

class Client::Pool {
 public:
  Pool(Loop& loop, ClientOptions options) : loop_(loop), options_(std::move(options)) {}

  void reconfigure(ClientOptions options) {
    options_ = std::move(options);
    idle_.clear();
    tls_.reset();
  }

  void start(http::Request request, Handler done) {
    spawn(loop_.context().get_executor(), send(std::move(request), std::move(done)));
  }

  asio::awaitable<void> open(http::Origin origin, Opened done) {
    Exchange exchange;
    exchange.origin = std::move(origin);
    std::string problem;
    try {
      co_await connect(exchange);
    } catch (const system_error& error) {
      problem = explain(exchange, error.code()).message;
      exchange.connection.reset();
    }
    done(std::move(exchange.connection), problem);
  }

  asio::io_context& context() const { return loop_.context(); }

 private:
  asio::awaitable<void> send(http::Request request, Handler done) {
    const auto url = http::parse_url(request.url);
    std::optional<http::Result> result;
    if (!url) result.emplace(http::Error{"the address is not an http or https URL"});
    while (!result) result = co_await attempt(*url, request);
    done(*result);
  }

  // Empty if a GET is to be sent again, because the server closed a kept-alive connection. Any other request may have
  // been acted on by then, so repeating it is its sender's choice.
  asio::awaitable<std::optional<http::Result>> attempt(const http::Url& url, const http::Request& request) {
    Exchange exchange;
    prepare(exchange, url, request);
    exchange.connection = take_idle(url.origin);
    const bool reused = exchange.connection != nullptr;
    std::optional<http::Result> result;
    try {
      if (!reused) co_await connect(exchange);
      if (exchange.connection->tls) {
        co_await talk(*exchange.connection->tls, exchange);
      } else {
        co_await talk(exchange.connection->socket, exchange);
      }
      if (exchange.reply->is_done() && exchange.reply->keep_alive()) keep(url.origin, std::move(exchange.connection));
      result.emplace(unpack(exchange, options_.body_limit));
    } catch (const system_error& error) {
      if (reused && request.method == "GET" && !exchange.reply->got_some() && error.code() != beast::error::timeout) {
        idle_.erase(url.origin);
      } else {
        result.emplace(explain(exchange, error.code()));
      }
    }
    co_return result;
  }

  asio::awaitable<void> connect(Exchange& exchange) {
    exchange.connection = std::make_unique<Connection>(loop_.context());
    Connection& connection = *exchange.connection;

    if (options_.proxy && options_.proxy->carries(exchange.origin)) exchange.proxy = options_.proxy;
    exchange.step = "find";
    const auto lookup = start_lookup(
        loop_.context(), exchange.proxy ? exchange.proxy->address : exchange.origin.address, options_.step_timeout);
    error_code woken;
    auto until_woken = asio::redirect_error(use_awaitable, woken);
    co_await lookup->timer.async_wait(until_woken);
    if (lookup->error) throw system_error(lookup->error);

    exchange.step = "connect to";
    connection.socket.expires_after(options_.step_timeout);
    co_await connection.socket.async_connect(lookup->addresses, use_awaitable);
    connection.socket.socket().set_option(tcp::no_delay(true));
    if (!exchange.origin.tls) co_return;

    if (exchange.proxy) co_await open_tunnel(exchange);
    exchange.step = "start TLS with";
    connection.trust = tls_context();
    connection.tls.emplace(connection.socket, *connection.trust);
    expect_host(connection.tls->native_handle(), exchange.origin.address.host);
    connection.socket.expires_after(options_.step_timeout);
    co_await connection.tls->async_handshake(asio::ssl::stream_base::client, use_awaitable);
  }

  asio::awaitable<void> open_tunnel(Exchange& exchange) {
    exchange.step = "get a tunnel from";
    Connection& connection = *exchange.connection;
    wire::request<wire::string_body> request(wire::verb::connect, exchange.origin.address.text(), 11);
    request.set(wire::field::host, exchange.origin.address.text());
    request.set(wire::field::user_agent, user_agent());
    if (!exchange.proxy->authorization.empty())
      request.set(wire::field::proxy_authorization, exchange.proxy->authorization);
    connection.socket.expires_after(options_.step_timeout);
    co_await wire::async_write(connection.socket, request, use_awaitable);
    wire::response_parser<wire::string_body> reply;
    reply.skip(true);
    while (!reply.is_header_done()) {
      co_await wire::async_read_some(connection.socket, connection.buffer, reply, use_awaitable);
    }
    if (reply.get().result_int() / 100 != 2) {
      exchange.proxy_status = reply.get().result_int();
      throw system_error(asio::error::connection_refused);
    }
    exchange.proxy.reset();
  }

  template <typename Stream>
  asio::awaitable<void> talk(Stream& stream, Exchange& exchange) {
    Connection& connection = *exchange.connection;
    exchange.step = "send to";
    connection.socket.expires_after(options_.step_timeout);
    co_await wire::async_write(stream, exchange.request, use_awaitable);

    exchange.step = "get a reply from";
    // Beast reserves what Content-Length says, which costs nothing until it is written to.
    exchange.body_limit = exchange.enough_bytes > 0 ? largest_sampled_body : options_.body_limit;
    exchange.await_reply();
    // Beast reads no more at a time than the buffer has room for.
    connection.buffer.reserve(16384);
    connection.socket.expires_after(options_.step_timeout);
    while (!exchange.reply->is_header_done()) {
      co_await wire::async_read_some(stream, connection.buffer, *exchange.reply, use_awaitable);
      // Taking an interim reply for the answer would leave the real one to the next request.
      if (exchange.reply->is_header_done() && exchange.reply->get().result_int() / 100 == 1) exchange.await_reply();
    }

    exchange.step = "read the reply of";
    connection.socket.expires_after(options_.body_timeout);
    while (!exchange.has_enough()) {
      co_await wire::async_read_some(stream, connection.buffer, *exchange.reply, use_awaitable);
    }
  }

  // Made at first use: loading the system's authorities takes time and memory.
  std::shared_ptr<asio::ssl::context> tls_context() {
    if (!tls_) {
      asio::ssl::context context(asio::ssl::context::tls_client);
      SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
      context.set_verify_mode(asio::ssl::verify_peer);
      context.set_default_verify_paths();
      if (!options_.ca_file.empty()) context.load_verify_file(options_.ca_file);
      if (!options_.cert_file.empty() && !use_certificate(context, options_.cert_file, options_.key_file))
        throw boost::system::system_error(asio::error::invalid_argument, "can't read cert_file with its key_file");
      tls_ = std::make_shared<asio::ssl::context>(std::move(context));
    }
    return tls_;
  }

  std::unique_ptr<Connection> take_idle(const http::Origin& origin) {
    const Time oldest = loop_.now() - longest_idle;
    for (auto& [_, connections] : idle_) {
      std::erase_if(connections, [&](const auto& connection) {
        return connection->idle_since < oldest || connection->was_closed();
      });
    }
    std::erase_if(idle_, [](const auto& entry) { return entry.second.empty(); });
    const auto found = idle_.find(origin);
    if (found == idle_.end()) return nullptr;
    auto connection = std::move(found->second.back());
    found->second.pop_back();
    return connection;
  }

  void keep(const http::Origin& origin, std::unique_ptr<Connection> connection) {
    auto& connections = idle_[origin];
    if (connections.size() >= idle_connections_per_origin || connection->buffer.size() > 0) return;
    connection->idle_since = loop_.now();
    connections.push_back(std::move(connection));
  }

  Loop& loop_;
  ClientOptions options_;
  std::shared_ptr<asio::ssl::context> tls_;
  std::map<http::Origin, std::vector<std::unique_ptr<Connection>>> idle_;
};

Client::Client(Loop& loop, ClientOptions options) : pool_(std::make_unique<Pool>(loop, std::move(options))) {}

Client::~Client() = default;

void Client::reconfigure(ClientOptions options) { pool_->reconfigure(std::move(options)); }

void Client::send(http::Request request, Handler done) { pool_->start(std::move(request), std::move(done)); }

void Client::open(http::Origin origin, Opened done) {
  spawn(pool_->context().get_executor(), pool_->open(std::move(origin), std::move(done)));
}

http::Result send_and_wait(http::Request request, const ClientOptions& options) {
  Loop loop;
  Client client(loop, options);
  http::Result result;
  client.send(std::move(request), [&](const http::Result& reply) {
    result = reply;
    loop.stop();
  });
  loop.run();
  return result;
}

bool is_certificate_with_its_key(const std::string& cert_file, const std::string& key_file) {
  asio::ssl::context context(asio::ssl::context::tls_client);
  return use_certificate(context, cert_file, key_file);
}

bool holds_certificates(const std::string& pem_file) {
  asio::ssl::context context(asio::ssl::context::tls_client);
  return SSL_CTX_load_verify_file(context.native_handle(), pem_file.c_str()) == 1;
}

}  // namespace runnerwatch::net
