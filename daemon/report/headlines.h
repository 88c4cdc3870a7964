#pragma once

#include <boost/json/object.hpp>

namespace runnerwatch::report {

// A report in a few sentences, for someone who reads no more. They name no repository.
std::vector<std::string> headlines(const boost::json::object& report);

}  // namespace runnerwatch::report
