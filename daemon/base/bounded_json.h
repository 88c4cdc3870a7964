#pragma once

#include <stdexcept>
#include <string_view>

#include <boost/json/value.hpp>

namespace runnerwatch {

struct BadJson : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// For whatever another service sends: it takes a bounded time and room. Throws BadJson.
boost::json::value parse_bounded(std::string_view text);

// Null in place of the exception.
boost::json::value parse_bounded_or_null(std::string_view text);

// At a JSON pointer; empty if no text is there.
std::string text_under(const boost::json::value& root, std::string_view pointer);

}  // namespace runnerwatch
