#pragma once

#include <string>

#include <boost/json/object.hpp>

#include "cli/terminal.h"

namespace runnerwatch::cli {

// The status document for a terminal: the verdict, then incidents, pools, queues and what couldn't be read.
std::string overview(const boost::json::object& status, bool could_not_see, const Style& style);

// What only a daemon has to add: how old its data is, and what ails the daemon itself.
std::string upkeep(const boost::json::object& status, const Style& style);

}  // namespace runnerwatch::cli
