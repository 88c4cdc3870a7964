#pragma once

#include <vector>

#include <boost/json/value.hpp>

#include "base/time.h"

// Reading the daemon's own JSON, where null stands for an empty text or 0. Each throws if a field is missing or of
// another type.
namespace runnerwatch {

inline std::string text_at(const boost::json::value& row, std::string_view key) {
  return row.at(key).is_null() ? "" : std::string(row.at(key).as_string());
}

inline std::vector<std::string> texts_at(const boost::json::value& row, std::string_view key) {
  std::vector<std::string> texts;
  for (const boost::json::value& each : row.at(key).as_array()) texts.emplace_back(each.as_string());
  return texts;
}

inline std::int64_t number_at(const boost::json::value& row, std::string_view key) {
  return row.at(key).is_null() ? 0 : row.at(key).to_number<std::int64_t>();
}

// From ISO 8601, or Unix milliseconds.
inline Time time_at(const boost::json::value& row, std::string_view key) {
  return row.at(key).is_string() ? parse_iso_time(text_at(row, key)).value() : Time(Duration(number_at(row, key)));
}

// Hands `take` each row of the `list` on each page of a route. `get` fetches one page.
template <typename Get, typename Take>
void each_paged_row(const Get& get, const std::string& path, std::string_view list, const Take& take) {
  for (boost::json::value next = ""; !next.is_null();) {
    const boost::json::object page = get(path + "&after=" + next.as_string().c_str());
    for (const boost::json::value& row : page.at(list).as_array()) take(row);
    next = page.at("next");
  }
}

}  // namespace runnerwatch
