#pragma once

#include <boost/json/object.hpp>

#include "cli/terminal.h"

namespace runnerwatch::cli {

// From the JSON, which may be a daemon's; throws a logic_error if that has another shape.
// It fits one screen unless `every_job` is set.
std::string explanation_text(const boost::json::object& explanation, bool every_job, const Style& style);

}  // namespace runnerwatch::cli
