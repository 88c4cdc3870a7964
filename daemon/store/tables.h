#pragma once

#include "core/monitor.h"
#include "store/mirror.h"

namespace runnerwatch::store {

// Which part of the state is in which table. After a failed transaction, start with a new one.
class Tables {
 public:
  // Leaves out the rows that can't be understood. The next write deletes them.
  core::State read(SQLite::Database& database);
  const std::vector<std::string>& bad_rows() const { return bad_rows_; }
  // All that has changed of the incidents and the messages.
  void write_alerts(SQLite::Database& database, const core::Monitor& monitor);
  // The runners and runs that incidents name, the newest first, within the budget.
  void write_evidence(core::Monitor& monitor);
  // What has changed of the fleet. With a budget it stops where that is spent, goes on from there the next time, and
  // returns false.
  bool write_fleet(const core::Monitor& monitor, bool has_a_budget);

 private:
  template <typename Key, typename Value, typename Place>
  void read_rows(const char* table, Place place);
  template <typename Map>
  void read_map(const char* table, Map& map);
  template <typename EachRow>
  void write_rows(const char* table, EachRow each_row);
  template <typename Map>
  void write_map(const char* table, const Map& map);
  bool write_part(std::size_t part, const core::Monitor& monitor, bool has_a_budget);

  std::size_t next_part_ = 0;
  std::size_t compared_ = 0;
  bool is_whole_ = true;  // No row has been left out of the tables that were last written.
  Mirror::Pass pass_;
  std::vector<std::string> bad_rows_;
  SQLite::Database* database_ = nullptr;
  std::map<std::string, Mirror> mirrors_;
};

}  // namespace runnerwatch::store
