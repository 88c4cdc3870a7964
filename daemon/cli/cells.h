#pragma once

#include <fmt/format.h>

#include "base/json_fields.h"
#include "base/text.h"
#include "text/headlines.h"

// The daemon's JSON values, for a table. What is null is a dash.
namespace runnerwatch::cli {

inline std::string cell(const boost::json::value& row, std::string_view key) {
  const boost::json::value& value = row.at(key);
  if (value.is_number()) return std::to_string(value.to_number<std::int64_t>());
  return value.is_null() ? "-" : printable(value.as_string());
}

inline std::string decimal_cell(const boost::json::value& row, std::string_view key, int places = 1) {
  return row.at(key).is_null() ? "-" : fmt::format("{:.{}f}", row.at(key).to_number<double>(), places);
}

inline std::string share_cell(const boost::json::value& row, std::string_view key) {
  return row.at(key).is_null() ? "-" : text::percentage(row, key);
}

inline std::string seconds_cell(const boost::json::value& row, std::string_view key) {
  return row.at(key).is_null() ? "-" : describe(number_at(row, key) * 1s);
}

inline std::string time_cell(const boost::json::value& row, std::string_view key) {
  return readable_time(time_at(row, key));
}

}  // namespace runnerwatch::cli
