#pragma once

#include <map>

#include "http/message.h"

// Who may read and who may write. CI jobs can reach loopback, so being local proves nothing.

namespace runnerwatch::web {

struct Context;

struct Access {
  std::string admin_token;
  bool anyone_may_read = false;
  std::optional<std::vector<std::string>> host_names;  // Those that are served, beside addresses; else any.
  std::string user_header;  // In which a proxy that has the secret names its user; empty without one.
  std::string proxy_secret;
  std::vector<std::string> operators;  // Globs of that proxy's users who may change things.
};

// The codes of one-time links, by their hashes, and until when each holds.
using LoginCodes = std::map<std::string, Time>;

enum class Need { nothing, a_known_host, reading, writing, the_token };

// Empty if the request may go on.
std::optional<http::Response> refusal_of(const http::Request& request, Need need, const Context& context);
// Empty without a login.
std::string user_of(const http::Request& request, const Context& context);

// A job can take the port while the daemon is down. So a command sends its token only to what has shown that it has it.
std::string proof_of(const std::string& admin_token, std::string_view challenge);

// Relative to the console's address.
std::string new_login_link(LoginCodes& codes, Time now);

http::Response add_login_link(const http::Request& request, const Context& context);
http::Response log_in(const http::Request& request, const Context& context);

}  // namespace runnerwatch::web
