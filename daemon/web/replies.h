#pragma once

#include <boost/json/object.hpp>
#include <boost/json/serialize.hpp>

#include "base/text.h"
#include "http/message.h"

namespace runnerwatch::web {

inline http::Response reply(int status, std::string type, std::string body) {
  return {status, {{"Content-Type", std::move(type)}, {"X-Content-Type-Options", "nosniff"}}, std::move(body)};
}

inline http::Response text_reply(int status, const std::string& line) {
  return reply(status, "text/plain; charset=utf-8", line + "\n");
}

// JSON leaves some of a terminal's controls as they are, and `printable` escapes them in JSON's own way.
inline http::Response json_reply(int status, const boost::json::object& document) {
  return reply(status, "application/json", printable(boost::json::serialize(document)) + "\n");
}

}  // namespace runnerwatch::web
