#include "sim/views.h"

#include <algorithm>
#include <sstream>

#include <boost/json/serialize.hpp>

#include "base/text.h"

namespace runnerwatch::test {
namespace {

std::string as_text(const boost::json::value& value) {
  if (value.is_null()) return "";
  return value.is_string() ? std::string(value.get_string()) : boost::json::serialize(value);
}

}  // namespace

std::string field(const boost::json::value& object, std::string_view key) { return as_text(object.at(key)); }

std::vector<std::string> list(const boost::json::value& object, std::string_view key) {
  std::vector<std::string> items;
  std::ranges::transform(object.at(key).as_array(), std::back_inserter(items), as_text);
  return items;
}

std::optional<double> metric(const std::string& page, const std::string& name, const std::vector<std::string>& labels) {
  const std::string full_name = "runnerwatch_" + name;
  std::optional<double> sum;
  std::istringstream lines(page);
  for (std::string line; std::getline(lines, line);) {
    if (line.substr(0, line.find_first_of("{ ")) != full_name) continue;
    if (!std::ranges::all_of(labels, [&](const std::string& label) { return contains(line, label); })) continue;
    sum = sum.value_or(0) + std::stod(line.substr(line.rfind(' ')));
  }
  return sum;
}

}  // namespace runnerwatch::test
