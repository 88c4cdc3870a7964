#pragma once

#include <map>
#include <optional>
#include <string>

namespace runnerwatch::github {

struct App {
  std::string id;
  std::string private_key;  // PEM

  bool operator==(const App&) const = default;
};

// One or the other.
struct Credential {
  std::string token;
  std::optional<App> app;

  bool given() const { return !token.empty() || app; }
  bool operator==(const Credential&) const = default;
};

struct Options {
  std::string api_url = "https://api.github.com";  // With no slash at its end.
  Credential credential;
  std::map<std::string, Credential> own_credentials;  // By the name in an entry of `watch`.
  double budget = 0.8;
  int max_requests_per_minute = 600;
  bool expects_webhooks = false;
  std::string status_url;  // Of the status page's JSON; empty if it isn't read.

  const Credential& credential_of(const std::string& scope) const {
    const auto own = own_credentials.find(scope);
    return own == own_credentials.end() ? credential : own->second;
  }
};

}  // namespace runnerwatch::github
