#pragma once

#include <boost/json/object.hpp>

namespace runnerwatch::text {

// A report in a few sentences, for someone who reads no more. They name no repository.
std::vector<std::string> headlines(const boost::json::object& report);

// Of a share. Rounded down, so that only all is 100%.
std::string percentage(const boost::json::value& row, std::string_view key);

}  // namespace runnerwatch::text
