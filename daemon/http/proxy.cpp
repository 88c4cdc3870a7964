#include "http/proxy.h"

#include <algorithm>

#include <boost/url/parse.hpp>

#include "base/text.h"
#include "crypto/crypto.h"

namespace runnerwatch::http {
namespace {

namespace urls = boost::urls;

bool is_in_range(const std::string& host, std::string_view range) {
  const auto address = urls::parse_ipv4_address(host);
  const auto first = urls::parse_ipv4_address(range.substr(0, range.find('/')));
  const auto bits = parse_number<unsigned>(range.substr(range.find('/') + 1));
  return address && first && bits && *bits <= 32 &&
         std::uint64_t{address->to_uint() ^ first->to_uint()} >> (32 - *bits) == 0;
}

bool is_named_by(const Address& address, std::string_view entry) {
  if (contains(entry, "/")) return is_in_range(address.host, entry);
  if (entry == "*" || entry == address.host || entry == address.text() || entry == "[" + address.host + "]")
    return true;
  if (entry.ends_with(":" + address.port)) entry.remove_suffix(address.port.size() + 1);
  entry.remove_prefix(std::min(entry.find_first_not_of("*."), entry.size()));
  return !entry.empty() && ("." + address.host).ends_with("." + std::string(entry));
}

}  // namespace

bool Proxy::carries(const Origin& origin) const {
  return origin.tls &&
         std::ranges::none_of(bypassed, [&](const std::string& entry) { return is_named_by(origin.address, entry); });
}

std::optional<Proxy> parse_proxy(std::string_view url, std::string_view no_proxy) {
  const std::string whole = (contains(url, "://") ? "" : "http://") + std::string(url);
  const auto parsed = urls::parse_uri(whole);
  if (!parsed || parsed->scheme_id() != urls::scheme::http || parsed->host().empty()) return std::nullopt;
  if (parsed->has_port() && parsed->port_number() == 0) return std::nullopt;
  Proxy proxy{{parsed->host_address(), parsed->has_port() ? std::to_string(parsed->port_number()) : "80"}};
  if (parsed->has_userinfo())
    proxy.authorization = "Basic " + crypto::base64(parsed->user() + ":" + parsed->password());
  std::string entries = lower(no_proxy);
  std::ranges::replace(entries, ' ', ',');
  proxy.bypassed = split(entries, ',');
  return proxy;
}

}  // namespace runnerwatch::http
