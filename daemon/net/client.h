#pragma once

#include <functional>
#include <memory>
#include <string>

#include "http/message.h"
#include "net/client_options.h"
#include "net/loop.h"

namespace runnerwatch::net {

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

 private:
  class Pool;
  std::unique_ptr<Pool> pool_;
};

bool holds_certificates(const std::string& pem_file);
bool is_certificate_with_its_key(const std::string& cert_file, const std::string& key_file);

}  // namespace runnerwatch::net
