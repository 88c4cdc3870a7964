#pragma once

#include <string>

#include <boost/json/object.hpp>

#include "cli/terminal.h"

namespace runnerwatch::cli {

// The status document for a terminal: a headline, then incidents, pools, queues and what couldn't be read.
std::string overview(const boost::json::object& status, bool is_blind, const Style& style);

}  // namespace runnerwatch::cli
