#pragma once

#include <functional>
#include <string>

#include <boost/json/object.hpp>

#include "base/time.h"

namespace runnerwatch::report {

// The daemon's answer to a GET.
using Ask = std::function<boost::json::object(const std::string& path)>;

// It reads the history page by page and does the sums here, so that the daemon's loop isn't held up by them.
boost::json::object compile(Duration span, const Ask& ask);

}  // namespace runnerwatch::report
