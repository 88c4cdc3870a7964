#include "http/url.h"

#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/parse_query.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <boost/url/url.hpp>

#include "base/text.h"

namespace runnerwatch::http {
namespace {

namespace urls = boost::urls;

std::string bracketed(const std::string& host) { return contains(host, ":") ? "[" + host + "]" : host; }

std::string default_port(bool tls) { return tls ? "443" : "80"; }

std::optional<Address> address_of(const urls::authority_view& authority) {
  if (authority.has_userinfo() || authority.host().empty()) return std::nullopt;
  if (authority.has_port() && authority.port_number() == 0) return std::nullopt;
  return Address{lower(authority.host_address()), authority.has_port() ? std::to_string(authority.port_number()) : ""};
}

}  // namespace

std::string Address::text() const { return bracketed(host) + ":" + port; }

bool Address::is_loopback() const {
  const auto v4 = urls::parse_ipv4_address(host);
  const auto v6 = urls::parse_ipv6_address(host);
  return host == "localhost" || (v4 && v4->is_loopback()) || (v6 && v6->is_loopback());
}

bool Address::is_numeric() const { return urls::parse_ipv4_address(host) || urls::parse_ipv6_address(host); }

std::string Origin::authority() const {
  return address.port == default_port(tls) ? bracketed(address.host) : address.text();
}

std::string Url::target() const { return (path.empty() ? "/" : path) + (query.empty() ? "" : "?" + query); }

std::optional<Url> parse_url(std::string_view text) {
  const auto parsed = urls::parse_uri(text);
  if (!parsed || !parsed->has_authority()) return std::nullopt;
  // Boost 1.81 takes 127.0.0.1.example.com for an address and a path.
  if (!parsed->encoded_path().empty() && !parsed->is_path_absolute()) return std::nullopt;
  const bool tls = parsed->scheme_id() == urls::scheme::https;
  if (!tls && parsed->scheme_id() != urls::scheme::http) return std::nullopt;
  auto address = address_of(parsed->authority());
  if (!address) return std::nullopt;
  if (address->port.empty()) address->port = default_port(tls);
  return Url{{tls, *address}, std::string(parsed->encoded_path()), std::string(parsed->encoded_query())};
}

std::optional<Address> parse_address(std::string_view text) {
  const auto authority = urls::parse_authority(text);
  if (!authority || !authority->has_port()) return std::nullopt;
  return address_of(*authority);
}

std::optional<std::string> resolve(std::string_view base, std::string_view reference) {
  const auto from = urls::parse_uri(base);
  const auto to = urls::parse_uri_reference(reference);
  urls::url resolved;
  if (!from || !to || !urls::resolve(*from, *to, resolved)) return std::nullopt;
  return std::string(resolved.buffer());
}

std::string encode_path(std::string_view path) { return urls::encode(path, urls::unreserved_chars + '/'); }

std::vector<std::string> names_of_fields(std::string_view query) {
  std::vector<std::string> names;
  const auto fields = urls::parse_query(query);
  if (!fields) return names;
  for (const auto field : *fields) {
    if (!field.key.empty()) names.push_back(field.key.decode());
  }
  return names;
}

std::optional<std::string> form_field(std::string_view body, std::string_view name) {
  const auto fields = urls::parse_query(body);
  if (!fields) return std::nullopt;
  const auto field = fields->find(name);
  if (field == fields->end()) return std::nullopt;
  urls::encoding_opts form;
  form.space_as_plus = true;
  return (*field).value.decode(form);
}

}  // namespace runnerwatch::http
