#pragma once

#include <boost/json/object.hpp>

#include "cli/terminal.h"

namespace runnerwatch::cli {

std::string gap_lines(const boost::json::object& report);
// Jobs, hours, cost and waits, for the first `most` rows.
std::string use_table(const boost::json::array& rows, const std::string& by, std::size_t most, const Style& style);
std::string whole_report(const boost::json::object& report, const Style& style);

}  // namespace runnerwatch::cli
