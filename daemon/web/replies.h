#pragma once

#include <memory>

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

// For a long list, whose text is written and compressed off the loop.
inline http::Response long_json_reply(boost::json::object document) {
  return {
      .later = [held = std::make_shared<boost::json::object>(std::move(document))] { return json_reply(200, *held); }};
}

inline http::Response error_reply(int status, std::string_view why) {
  return json_reply(status, {{"error", printable(why)}});
}

inline boost::json::value text_or_null(std::string_view text) {
  return text.empty() ? boost::json::value() : boost::json::value(text);
}

}  // namespace runnerwatch::web
