#pragma once

#include "http/message.h"
#include "http/proxy.h"
#include "net/loop.h"

namespace runnerwatch::net {

struct ClientOptions {
  std::string ca_file;    // Trusted beside the system's authorities.
  std::string cert_file;  // The client's own, if it has one.
  std::string key_file;
  std::optional<http::Proxy> proxy;
  // For each of: finding the host, connecting, the TLS handshake, sending, and the reply's headers.
  // GitHub itself gives up on a request after 10 s.
  Duration step_timeout = 15s;
  Duration body_timeout = 30s;
  std::size_t body_limit = std::size_t{16} << 20;  // Before and after gzip.
};

struct Connection;

// HTTP/1.1 over kept-alive connections, with verified TLS and gzip. It follows no redirect.
class Client {
 public:
  using Handler = std::function<void(const http::Result&)>;

  Client(Loop& loop, ClientOptions options);
  ~Client();

  // For the connections that are made from now on.
  void reconfigure(ClientOptions options);

  // Calls `done` once, from the loop.
  void send(http::Request request, Handler done);

  // For another protocol, through the same proxy and with the same trust. Without one, `done` is told why.
  using Opened = std::function<void(std::shared_ptr<Connection>, const std::string& problem)>;
  void open(http::Origin origin, Opened done);

 private:
  class Pool;
  std::unique_ptr<Pool> pool_;
};

// On a loop of its own, for a command that has nothing else to do meanwhile.
http::Result send_and_wait(http::Request request, const ClientOptions& options = {});

bool holds_certificates(const std::string& pem_file);
bool is_certificate_with_its_key(const std::string& cert_file, const std::string& key_file);

}  // namespace runnerwatch::net
