#pragma once

#include <span>

#include <SQLiteCpp/Database.h>

namespace runnerwatch::store {

struct Migration {
  const char* sql = "";
  void (*rewrite_rows)(SQLite::Database& database) = nullptr;  // After the SQL.
};

// The one at index N takes the schema from version N to N + 1. A released one never changes.
using Migrations = std::span<const Migration>;

Migrations migrations();

int schema_version(SQLite::Database& database);

// Applies those that it lacks, all or none.
void migrate(SQLite::Database& database, Migrations steps = migrations());

}  // namespace runnerwatch::store
