#include "base/bounded_json.h"

#include <algorithm>
#include <utility>

#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parse.hpp>

namespace runnerwatch {

boost::json::value parse_bounded(std::string_view text) {
  namespace json = boost::json;
  constexpr std::size_t deepest_nesting = 32;
  constexpr std::size_t most_values = 1'000'000;
  // A value of two bytes takes about a hundred once it is parsed. Each follows one of these.
  const auto may_precede_a_value = [](char letter) { return letter == ',' || letter == '[' || letter == '{'; };
  if (text.size() > most_values && std::cmp_greater(std::ranges::count_if(text, may_precede_a_value), most_values))
    throw BadJson("its JSON has more than " + std::to_string(most_values) + " values");
  boost::system::error_code error;
  json::parse_options options;
  options.max_depth = deepest_nesting;
  json::value document = json::parse(text, error, json::make_shared_resource<json::monotonic_resource>(), options);
  if (error == json::error::too_deep)
    throw BadJson("its JSON is nested more than " + std::to_string(deepest_nesting) + " deep");
  if (error) throw BadJson("it is not JSON in UTF-8, or is cut short (" + error.message() + ")");
  return document;
}

boost::json::value parse_bounded_or_null(std::string_view text) try {
  return parse_bounded(text);
} catch (const BadJson&) {
  return nullptr;
}

std::string text_under(const boost::json::value& root, std::string_view pointer) {
  boost::system::error_code error;
  const boost::json::value* found = root.find_pointer(pointer, error);
  return found && found->is_string() ? std::string(found->get_string()) : "";
}

}  // namespace runnerwatch
