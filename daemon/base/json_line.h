#pragma once

#include <optional>
#include <string>

#include <boost/json/value.hpp>

#include "base/time.h"

namespace runnerwatch {

// The document and a line's end. It can't steer a terminal, nor be split at Unicode's separators.
std::string json_line(const boost::json::object& document);

inline boost::json::value text_or_null(std::string_view text) {
  return text.empty() ? boost::json::value() : boost::json::value(text);
}

inline boost::json::value time_or_null(std::optional<Time> time) {
  return text_or_null(time && time != never ? iso_time(*time) : "");
}

template <typename Value>
boost::json::value known_or_null(const std::optional<Value>& value) {
  return value ? boost::json::value(*value) : boost::json::value();
}

}  // namespace runnerwatch
