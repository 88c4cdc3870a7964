#pragma once

#include "http/url.h"

namespace runnerwatch::http {

// An HTTP proxy that tunnels https connections.
struct Proxy {
  Address address;
  std::string authorization;          // For Proxy-Authorization; empty for none.
  std::vector<std::string> bypassed;  // Hosts, domains, addresses and ranges, each with an optional port; or "*".

  bool carries(const Origin& origin) const;
};

// From the values of HTTPS_PROXY and NO_PROXY. Empty if the first isn't "[http://][USER:PASSWORD@]HOST[:PORT]".
std::optional<Proxy> parse_proxy(std::string_view url, std::string_view no_proxy);

}  // namespace runnerwatch::http
