#include "store/mirror.h"

#include <utility>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/format.h>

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
      const Fingerprints fingerprints = reader(parse_stored(select.getColumn(1)), parse_stored(select.getColumn(2)));
      has_twins |= !rows_.emplace(fingerprints.row, Row{id, fingerprints.key}).second;
    } catch (const std::exception&) {
      bad_rows.push_back(
          fmt::format("{}\t{}\t{}", table_, select.getColumn(1).getString(), select.getColumn(2).getString()));
    }
  }
  knows_table_ = !has_twins && bad_rows.empty();
  return bad_rows;
}

void Mirror::begin(SQLite::Database& database, std::optional<std::size_t> most_writes) {
  // A table that is emptied must be filled again at once.
  if (!knows_table_) most_writes.reset();
  writes_left_ = most_writes.value_or(SIZE_MAX);
  rows_passed_ = 0;
  first_to_write_ = most_writes ? stopped_at_ : 0;
  stopped_at_ = 0;
  if (!knows_table_) {
    database.exec("DELETE FROM " + table_);
    rows_.clear();
  }
  knows_table_ = true;
}

bool Mirror::keep(Fingerprints fingerprints) {
  const std::size_t position = rows_passed_++;
  if (const auto row = rows_.find(fingerprints.row); row != rows_.end()) return row->second.kept = true;
  if (writes_left_ > 0 && position >= first_to_write_) return false;
  if (writes_left_ == 0 && stopped_at_ == 0) stopped_at_ = position;
  put_off_.insert(fingerprints.key);
  return true;
}

void Mirror::insert(SQLite::Database& database, Fingerprints fingerprints, const boost::json::value& key,
                    const boost::json::value& body) {
  if (!insert_) insert_.emplace(database, fmt::format("INSERT INTO {} (key, body) VALUES (?, ?)", table_));
  insert_->bind(1, boost::json::serialize(key));
  insert_->bind(2, boost::json::serialize(body));
  insert_->exec();
  insert_->reset();
  --writes_left_;
  rows_[fingerprints.row] = {database.getLastInsertRowid(), fingerprints.key, true};
}

void Mirror::end(SQLite::Database& database) {
  insert_.reset();
  std::optional<SQLite::Statement> remove;
  for (auto row = rows_.begin(); row != rows_.end();) {
    if (std::exchange(row->second.kept, false) || put_off_.contains(row->second.key)) {
      ++row;
      continue;
    }
    if (!remove) remove.emplace(database, fmt::format("DELETE FROM {} WHERE id = ?", table_));
    remove->bind(1, row->second.id);
    remove->exec();
    remove->reset();
    row = rows_.erase(row);
  }
  put_off_.clear();
}

}  // namespace runnerwatch::store
