#pragma once

#include <vector>

#include <boost/json/value.hpp>

#include "base/time.h"

namespace runnerwatch::github {

// Reads a JSON object's fields, throwing a DecodeError that names the field. Null counts as absent.
class Fields {
 public:
  explicit Fields(const boost::json::value& value);

  std::int64_t number(std::string_view key) const;
  std::optional<std::int64_t> optional_number(std::string_view key) const;
  std::string text(std::string_view key) const;
  std::string optional_text(std::string_view key) const;
  bool flag(std::string_view key) const;
  std::optional<bool> optional_flag(std::string_view key) const;
  std::optional<Fields> optional_object(std::string_view key) const;
  std::vector<std::string> texts(std::string_view key) const;
  Time time(std::string_view key) const;
  std::optional<Time> optional_time(std::string_view key) const;
  const boost::json::array& list(std::string_view key) const;
  const boost::json::array& optional_list(std::string_view key) const;

 private:
  const boost::json::value* find(std::string_view key, boost::json::kind kind) const;
  const boost::json::value& require(std::string_view key, boost::json::kind kind) const;

  const boost::json::object* object_;
};

}  // namespace runnerwatch::github
