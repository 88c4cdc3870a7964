#pragma once

#include <boost/json/object.hpp>

namespace runnerwatch::cli {

// These lists of the document as one table of RFC 4180. With several, the first column says which a row is from.
std::string csv_of(const boost::json::object& document, const std::vector<std::string>& lists);

}  // namespace runnerwatch::cli
