#pragma once

#include <SQLiteCpp/Database.h>

#include "loopback/system.h"
#include "scenarios/common.h"

namespace runnerwatch::test {

struct Stored : Folder, Scenario {
  Stored() { state_file = *this / "state.db"; }

  std::int64_t query(const std::string& sql) const { return SQLite::Database(state_file).execAndGet(sql).getInt64(); }
  void change(const std::string& sql) const { SQLite::Database(state_file, SQLite::OPEN_READWRITE).exec(sql); }
};

}  // namespace runnerwatch::test
