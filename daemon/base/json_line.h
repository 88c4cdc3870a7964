#pragma once

#include <string>

#include <boost/json/object.hpp>

namespace runnerwatch {

// The document and a line's end. It can't steer a terminal, nor be split at Unicode's separators.
std::string json_line(const boost::json::object& document);

}  // namespace runnerwatch
