#pragma once

#include <functional>
#include <string>

#include <boost/json/object.hpp>

#include "base/time.h"

namespace runnerwatch::report {

// The daemon's answer to a GET.
using Ask = std::function<boost::json::object(const std::string& path)>;

// Where the daemon had too many jobs to read each, this reads them page by page, for the pools' waits and sizing
// advice.
void make_pools_exact(boost::json::object& report, Duration span, const Ask& ask);

}  // namespace runnerwatch::report
