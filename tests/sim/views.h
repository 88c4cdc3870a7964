#pragma once

#include <optional>
#include <string>
#include <vector>

#include <boost/json/value.hpp>

// Reading what the daemon publishes.
namespace runnerwatch::test {

// A JSON string as it is, null as "", and anything else as JSON.
std::string field(const boost::json::value& object, std::string_view key);
// Each element of a list, likewise.
std::vector<std::string> list(const boost::json::value& object, std::string_view key);

// The sum of a metric's series whose labels include all of these, such as R"(state="idle")". Empty if there is none.
std::optional<double> metric(const std::string& page, const std::string& name,
                             const std::vector<std::string>& labels = {});

}  // namespace runnerwatch::test
