#pragma once

#include <functional>
#include <optional>
#include <string>
#include <unordered_map>

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>
#include <boost/json/value.hpp>

namespace runnerwatch::store {

// Keeps one table equal to something in memory. It knows each row's fingerprint, so only what has changed is written.
class Mirror {
 public:
  using Reader = std::function<std::size_t(const boost::json::value& key, const boost::json::value& body)>;

  explicit Mirror(std::string table) : table_(std::move(table)) {}

  // The reader returns the row's fingerprint. Throws BadRow.
  void read(SQLite::Database& database, const Reader& reader);

  // In a transaction: `begin`, then `keep` or else `insert` each row, then `end`, which deletes the others.
  void begin(SQLite::Database& database);
  bool keep(std::size_t fingerprint);
  void insert(SQLite::Database& database, std::size_t fingerprint, const boost::json::value& key,
              const boost::json::value& body);
  void end(SQLite::Database& database);

 private:
  struct Row {
    std::int64_t id = 0;
    bool kept = false;
  };

  std::string table_;
  std::unordered_map<std::size_t, Row> rows_;
  bool knows_table_ = false;
  std::optional<SQLite::Statement> insert_;
};

}  // namespace runnerwatch::store
