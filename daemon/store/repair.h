#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <SQLiteCpp/Database.h>

// Making damage cost only what is damaged.
namespace runnerwatch::store {

// Makes anew each table that is missing or has other columns, and returns their names. One that was there is kept as
// NAME_damaged_N.
std::vector<std::string> mend_tables(SQLite::Database& database);

enum class Salvage { history, everything };

// Copies what can still be read of a damaged file, which it doesn't change. An empty database is given its format.
// Returns how many rows that is.
std::size_t salvage(const std::filesystem::path& damaged, SQLite::Database& into, Salvage what);

}  // namespace runnerwatch::store
