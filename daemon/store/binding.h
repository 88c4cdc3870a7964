#pragma once

#include <optional>
#include <string>

#include <SQLiteCpp/Statement.h>

#include "base/time.h"

namespace runnerwatch::store {

inline void bind_value(SQLite::Statement& statement, int index, Duration duration) {
  statement.bind(index, std::int64_t{duration.count()});
}
inline void bind_value(SQLite::Statement& statement, int index, Time time) {
  bind_value(statement, index, time.time_since_epoch());
}
inline void bind_value(SQLite::Statement& statement, int index, std::int64_t number) { statement.bind(index, number); }
inline void bind_value(SQLite::Statement& statement, int index, std::string_view text) {
  statement.bind(index, std::string(text));
}

template <typename Value>
void bind_value(SQLite::Statement& statement, int index, const std::optional<Value>& value) {
  value ? bind_value(statement, index, *value) : statement.bind(index);
}

template <typename... Values>
void bind_all(SQLite::Statement& statement, const Values&... values) {
  int index = 0;
  (bind_value(statement, ++index, values), ...);
}

}  // namespace runnerwatch::store
