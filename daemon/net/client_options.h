#pragma once

#include <optional>
#include <string>

#include "base/time.h"
#include "http/proxy.h"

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

}  // namespace runnerwatch::net
