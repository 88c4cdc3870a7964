#pragma once

#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>
#include <boost/json/value.hpp>

namespace runnerwatch::store {

boost::json::value parse_stored(const SQLite::Column& column);

// Keeps one table equal to something in memory. It knows each row's fingerprint, so only what has changed is written.
class Mirror {
 public:
  using Fingerprint = std::size_t;
  // Returns the fingerprints of the key and of the body.
  using Reader =
      std::function<std::pair<Fingerprint, Fingerprint>(const boost::json::value& key, const boost::json::value& body)>;

  struct Pass {
    // Past these, a row is kept as it was, and the next pass over all rows goes on from there.
    std::optional<std::size_t> most_writes;
    bool over_all_rows = true;  // So those that it doesn't meet are deleted.
  };

  explicit Mirror(std::string table) : table_(std::move(table)) {}

  // Returns the rows at which `reader` threw, each as a line of text.
  std::vector<std::string> read(SQLite::Database& database, const Reader& reader);

  // In a transaction: `begin`; `write` each row that it `has_room_for` and that it doesn't hold; `end`.
  void begin(SQLite::Database& database, Pass pass);
  bool has_room_for(Fingerprint key);
  bool holds(Fingerprint key, Fingerprint body) const;
  void write(SQLite::Database& database, std::pair<Fingerprint, Fingerprint> fingerprints,
             const boost::json::value& key, const boost::json::value& body);
  // Returns whether no row was left out.
  bool end(SQLite::Database& database);

 private:
  struct Row {
    std::int64_t id = 0;
    Fingerprint body = 0;
    unsigned met_in_pass = 0;
  };

  std::string table_;
  std::unordered_map<Fingerprint, Row> rows_;  // By key.
  unsigned passes_ = 0;
  bool over_all_rows_ = true;
  std::size_t writes_left_ = 0;
  std::size_t rows_passed_ = 0;
  std::size_t first_to_write_ = 0;
  std::size_t stopped_at_ = 0;
  bool knows_table_ = false;
  std::optional<SQLite::Statement> replace_;
};

}  // namespace runnerwatch::store
