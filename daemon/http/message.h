#pragma once

#include <functional>
#include <utility>
#include <variant>
#include <vector>

#include "base/time.h"

namespace runnerwatch::http {

using Headers = std::vector<std::pair<std::string, std::string>>;

struct Request {
  std::string method = "GET";
  std::string url;  // Absolute for a client; the path and query for a server.
  Headers headers;
  std::string body;
  std::size_t enough_bytes = 0;  // If not 0, a client may stop reading the reply's body there.
};

struct Response {
  int status = 200;
  Headers headers;
  std::string body;
  std::function<Response()> later;  // If it is set, a server answers with what this returns on another thread.
  bool ask_again = false;           // The answer isn't known yet, so a server puts the same request again in a moment.
};

// No response came. The message names the host and the cause, never the path, which may be a secret.
struct Error {
  std::string message;
  bool untrusted_certificate = false;
  bool was_not_sent = false;  // It was held back on purpose.
};

using Result = std::variant<Response, Error>;

std::string_view without_query(std::string_view url);
std::string_view query_of(std::string_view url);

// Empty when the header is absent.
std::string_view header(const Headers& headers, std::string_view name);

// The server's clock, from its `Date` header.
std::optional<Time> date_of(const Response& response);

// Where JSON or a word is expected, that is a page from a proxy or a portal.
bool holds_markup(const Response& response);

// How long `Retry-After` asks to wait, in either of its forms.
std::optional<Duration> retry_after(const Response& response, Time now);

// The target of the `Link` header's rel="next".
std::optional<std::string> next_link(const Response& response);

// A request that the pure core wants sent, and where its result goes.
struct Call {
  Request request;
  std::function<void(const Result& result, Time now)> done;
  const char* why = "";  // For the debug log.
};

}  // namespace runnerwatch::http
