#pragma once

#include <map>
#include <string>

#include "http/message.h"
#include "sim/routes.h"

namespace runnerwatch::sim {

// App 1234. Its web tokens' claims are checked here, and their signatures by a test with the openssl program.
struct App {
  http::Response answer(const http::Request& request, const Target& target, Time now);
  bool accepts(const std::string& token, Time now) const { return tokens.contains(token) && now < tokens.at(token); }

  bool installed = true;
  int other_installations = 0;  // Listed before acme's.
  Duration token_life = 1h;
  std::map<std::string, Time> tokens;  // When each expires.
  std::string last_web_token;
  std::string manifest_code;  // It gives the key once.
};

// In PEM.
std::string new_app_key();

std::string decode_base64url(std::string text);

}  // namespace runnerwatch::sim
