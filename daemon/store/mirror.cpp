#include "store/mirror.h"

#include <utility>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/ranges.h>

#include "store/rows.h"

namespace runnerwatch::store {

boost::json::value parse_stored(const SQLite::Column& column) {
  boost::json::parse_options options;
  options.allow_invalid_utf8 = true;  // A pool's name comes from the configuration, byte for byte.
  return boost::json::parse(column.getString(), {}, options);
}

std::vector<std::string> Mirror::read(SQLite::Database& database, const Reader& reader) {
  std::vector<std::string> bad_rows;
  SQLite::Statement select(database, "SELECT id, key, body FROM " + table_);
  bool has_twins = false;
  while (select.executeStep()) {
    const std::int64_t id = select.getColumn(0).getInt64();
    try {
      const auto [key, body] = reader(parse_stored(select.getColumn(1)), parse_stored(select.getColumn(2)));
      has_twins |= !rows_.emplace(key, Row{id, body}).second;
    } catch (const std::exception&) {
      bad_rows.push_back(
          fmt::format("{}\t{}\t{}", table_, select.getColumn(1).getString(), select.getColumn(2).getString()));
    }
  }
  knows_table_ = !has_twins && bad_rows.empty();
  return bad_rows;
}

void Mirror::begin(SQLite::Database& database, Pass pass) {
  if (pass.over_all_rows && !std::exchange(knows_table_, true)) {
    database.exec("DELETE FROM " + table_);
    rows_.clear();
    pass.most_writes.reset();  // A table that is emptied must be filled again at once.
  }
  ++passes_;
  over_all_rows_ = pass.over_all_rows;
  writes_left_ = pass.most_writes.value_or(SIZE_MAX);
  rows_passed_ = 0;
  first_to_write_ = pass.most_writes && over_all_rows_ ? stopped_at_ : 0;
  if (over_all_rows_) stopped_at_ = 0;
}

bool Mirror::has_room_for(Fingerprint key) {
  if (Row* row = find_in(rows_, key)) row->met_in_pass = passes_;
  const std::size_t position = rows_passed_++;
  if (writes_left_ == 0 && stopped_at_ == 0 && over_all_rows_) stopped_at_ = position;
  return writes_left_ > 0 && position >= first_to_write_;
}

bool Mirror::holds(Fingerprint key, Fingerprint body) const {
  const Row* row = find_in(rows_, key);
  return row && row->body == body;
}

void Mirror::write(SQLite::Database& database, std::pair<Fingerprint, Fingerprint> fingerprints,
                   const boost::json::value& key, const boost::json::value& body) {
  if (!replace_) replace_.emplace(database, fmt::format("REPLACE INTO {} VALUES (nullif(?, 0), ?, ?)", table_));
  Row& row = rows_[fingerprints.first];
  execute(*replace_, row.id, boost::json::serialize(key), boost::json::serialize(body));
  --writes_left_;
  row = {database.getLastInsertRowid(), fingerprints.second, passes_};
}

bool Mirror::end(SQLite::Database& database) {
  replace_.reset();
  std::vector<std::int64_t> gone;
  std::erase_if(rows_, [&](const auto& entry) {
    if (!over_all_rows_ || entry.second.met_in_pass == passes_) return false;
    gone.push_back(entry.second.id);
    return true;
  });
  if (!gone.empty()) database.exec(fmt::format("DELETE FROM {} WHERE id IN ({})", table_, fmt::join(gone, ",")));
  return first_to_write_ == 0 && writes_left_ > 0;
}

}  // namespace runnerwatch::store
