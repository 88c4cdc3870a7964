#pragma once

#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>
#include <boost/json/value.hpp>

namespace runnerwatch::store {

boost::json::value parse_stored(const SQLite::Column& column);

// Keeps one table equal to something in memory. It knows each row's fingerprint, so only what has changed is written.
class Mirror {
 public:
  struct Fingerprints {
    std::size_t key = 0;
    std::size_t row = 0;
  };
  using Reader = std::function<Fingerprints(const boost::json::value& key, const boost::json::value& body)>;

  explicit Mirror(std::string table) : table_(std::move(table)) {}

  // Returns the rows at which `reader` threw, each as a line of text.
  std::vector<std::string> read(SQLite::Database& database, const Reader& reader);

  // In a transaction: `begin`, then `keep` or else `insert` each row, then `end`, which deletes the others.
  // Past `most_writes`, a row that has changed is kept as it was, and the next time writing goes on from that row.
  void begin(SQLite::Database& database, std::optional<std::size_t> most_writes);
  bool keep(Fingerprints fingerprints);
  void insert(SQLite::Database& database, Fingerprints fingerprints, const boost::json::value& key,
              const boost::json::value& body);
  void end(SQLite::Database& database);

 private:
  struct Row {
    std::int64_t id = 0;
    std::size_t key = 0;
    bool kept = false;
  };

  std::string table_;
  std::unordered_map<std::size_t, Row> rows_;
  std::size_t writes_left_ = 0;
  std::size_t rows_passed_ = 0;
  std::size_t first_to_write_ = 0;
  std::size_t stopped_at_ = 0;
  std::unordered_set<std::size_t> put_off_;  // Keys.
  bool knows_table_ = false;
  std::optional<SQLite::Statement> insert_;
};

}  // namespace runnerwatch::store
