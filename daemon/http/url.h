#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace runnerwatch::http {

struct Address {
  std::string host;  // An IPv6 address has no brackets.
  std::string port;

  std::string text() const;
  bool is_loopback() const;
  bool is_numeric() const;
  auto operator<=>(const Address&) const = default;
};

struct Origin {
  bool tls = false;
  Address address;

  // For the Host header: without the port where it is the scheme's own.
  std::string authority() const;
  auto operator<=>(const Origin&) const = default;
};

struct Url {
  Origin origin;
  std::string path;   // Still percent-encoded.
  std::string query;  // Likewise, and without the question mark.

  std::string target() const;
};

// An absolute http or https URL with no user or password.
std::optional<Url> parse_url(std::string_view text);

// "HOST:PORT", "[::1]:PORT"
std::optional<Address> parse_address(std::string_view text);

// Where a Location or Link found at `base` leads.
std::optional<std::string> resolve(std::string_view base, std::string_view reference);

// Percent-encodes each segment of a path such as "acme/app".
std::string encode_path(std::string_view path);

std::vector<std::string> names_of_fields(std::string_view query);

// From a body of type application/x-www-form-urlencoded.
std::optional<std::string> form_field(std::string_view body, std::string_view name);

}  // namespace runnerwatch::http
