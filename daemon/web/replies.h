#pragma once

#include <boost/json/object.hpp>

#include "base/json_line.h"
#include "base/text.h"
#include "http/message.h"

namespace runnerwatch::web {

inline http::Response reply(int status, std::string type, std::string body) {
  return {status, {{"Content-Type", std::move(type)}, {"X-Content-Type-Options", "nosniff"}}, std::move(body)};
}

inline http::Response text_reply(int status, const std::string& line) {
  return reply(status, "text/plain; charset=utf-8", line + "\n");
}

inline http::Response json_reply(int status, const boost::json::object& document) {
  return reply(status, "application/json", json_line(document));
}

// A long page is written and compressed off the loop. A short one isn't made to wait there behind a report.
inline http::Response page_reply(boost::json::object page, std::size_t rows) {
  constexpr std::size_t most_rows_on_the_loop = 100;
  if (rows <= most_rows_on_the_loop) return json_reply(200, page);
  return {.later = [page = std::move(page)] { return json_reply(200, page); }};
}

inline http::Response error_reply(int status, std::string_view why) {
  return json_reply(status, {{"error", printable(why)}});
}

}  // namespace runnerwatch::web
