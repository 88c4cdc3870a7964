#pragma once

#include <map>

#include "core/monitor.h"
#include "store/mirror.h"

namespace runnerwatch::store {

// Which part of the state is in which table. After a failed transaction, start with a new one.
class Tables {
 public:
  // Of a part that isn't `all`, only so many runners and runs are written that the loop doesn't stall.
  // `news` is the alerts, with the runners and runs that they name.
  enum class Part { all, alerts, news, runs, runners };

  // Leaves out the rows that can't be understood. The next write deletes them.
  core::State read(SQLite::Database& database);
  const std::vector<std::string>& bad_rows() const { return bad_rows_; }
  void write(SQLite::Database& database, core::Monitor& monitor, Part part);

 private:
  template <typename Key, typename Value, typename Place>
  void read_rows(const char* table, Place place);
  template <typename Map>
  void read_map(const char* table, Map& map);
  template <typename EachRow>
  void write_rows(const char* table, EachRow each_row);
  template <typename Map>
  void write_map(const char* table, const Map& map);
  void write_alerts(const core::Monitor& monitor);
  void write_runs(const core::Monitor& monitor);
  void write_runners(const fleet::Fleet& fleet);
  void write_pools(const fleet::Fleet& fleet);
  void write_evidence(core::Monitor& monitor);

  Mirror::Pass pass_;
  std::vector<std::string> bad_rows_;
  SQLite::Database* database_ = nullptr;
  std::map<std::string, Mirror> mirrors_;
};

}  // namespace runnerwatch::store
