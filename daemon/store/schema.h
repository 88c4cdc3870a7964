#pragma once

#include <functional>
#include <span>

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/SQLiteCpp.h>
#include <boost/json/value.hpp>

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

// What SQL alone can't migrate. In JSON throughout, so that it stays true when the types change.

void rewrite_for_format_2(SQLite::Database& database);
void rewrite_for_format_4(SQLite::Database& database);

// A damaged row stays as it is, to be set aside when it is read.
using RowVisitor = std::function<void(std::int64_t id, const boost::json::value& key, boost::json::value& body)>;
void each_stored_row(SQLite::Database& database, const std::string& table, const RowVisitor& visit);
void rewrite_stored_rows(SQLite::Database& database, const std::string& table,
                         const std::function<void(boost::json::value& body)>& change);

}  // namespace runnerwatch::store
