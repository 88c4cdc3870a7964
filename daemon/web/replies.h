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

inline http::Response error_reply(int status, std::string_view why) {
  return json_reply(status, {{"error", printable(why)}});
}

inline boost::json::value text_or_null(std::string_view text) {
  return text.empty() ? boost::json::value() : boost::json::value(text);
}

}  // namespace runnerwatch::web
