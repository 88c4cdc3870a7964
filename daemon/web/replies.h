#pragma once

#include <boost/json/object.hpp>

#include "base/json_line.h"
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

}  // namespace runnerwatch::web
