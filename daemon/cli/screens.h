#pragma once

#include <boost/json/object.hpp>

#include "cli/terminal.h"

// The daemon's JSON documents, for a terminal.
namespace runnerwatch::cli {

// The status document for a terminal: a headline, then incidents, pools, queues and what couldn't be read.
std::string overview(const boost::json::object& status, const Style& style);

// From the JSON, which may be a daemon's; throws a logic_error if that has another shape.
// It fits one screen unless `every_job` is set.
std::string explanation_text(const boost::json::object& explanation, bool every_job, const Style& style);

// Of the ledger's entries.
std::string action_lines(const boost::json::array& actions, const Style& style);

}  // namespace runnerwatch::cli
