#include "cli/csv.h"

#include <boost/json/serialize.hpp>

#include "base/text.h"

namespace runnerwatch::cli {
namespace {

using Fields = std::vector<std::pair<std::string, std::string>>;

// A spreadsheet would run what begins like a formula, and quotes don't stop it.
std::string csv_text(std::string_view given) {
  const std::string text = printable(given);
  const std::string_view start = trim(text).substr(0, 1);
  std::string field = !start.empty() && contains("=+-@", start) ? "\"'" : "\"";
  for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
  return field + '"';
}

// An inner object's fields are named after it. A list is kept only if it is of texts.
void flatten(const boost::json::object& row, const std::string& prefix, Fields& fields) {
  for (const auto& [key, value] : row) {
    const std::string name = prefix + std::string(key);
    if (value.is_object()) {
      flatten(value.get_object(), name + "_", fields);
    } else if (value.is_array() && std::ranges::all_of(value.get_array(), &boost::json::value::is_string)) {
      const auto texts =
          list_of(value.get_array(), [](const boost::json::value& item) { return std::string(item.get_string()); });
      fields.emplace_back(name, csv_text(join(texts, "; ")));
    } else if (value.is_string()) {
      fields.emplace_back(name, csv_text(value.get_string()));
    } else if (value.is_double()) {
      fields.emplace_back(name, fmt::format("{:.4f}", value.get_double()));
    } else if (!value.is_array()) {
      fields.emplace_back(name, value.is_null() ? "" : boost::json::serialize(value));
    }
  }
}

}  // namespace

std::string csv_of(const boost::json::object& document, const std::vector<std::string>& lists) {
  std::vector<std::string> columns{lists.size() > 1 ? "table" : "name"};
  std::vector<Fields> rows;
  for (const std::string& list : lists) {
    const boost::json::value& part = document.at(list);
    for (const boost::json::value& row : part.is_array() ? part.get_array() : boost::json::array(1, part)) {
      Fields& fields = rows.emplace_back(Fields{{"table", list}});
      flatten(row.as_object(), "", fields);
      for (const auto& [name, _] : std::span(fields).subspan(1)) {
        if (!holds(columns, name)) columns.push_back(name);
      }
    }
  }
  std::string text = join(columns, ",") + "\r\n";
  for (const Fields& fields : rows) {
    const auto field_under = [&](const std::string& column) {
      const auto found = std::ranges::find(fields, column, &Fields::value_type::first);
      return found == fields.end() ? std::string() : found->second;
    };
    text += join(list_of(columns, field_under), ",") + "\r\n";
  }
  return text;
}

}  // namespace runnerwatch::cli
