#pragma once

#include <filesystem>
#include <memory>

#include <SQLiteCpp/Transaction.h>

#include "core/monitor.h"
#include "store/errors.h"
#include "store/repair.h"

namespace runnerwatch::store {

// The state in SQLite. Failing to store never stops the monitor: it is reported, and caught up on later.
class Store {
 public:
  explicit Store(std::filesystem::path file);
  ~Store();

  // Without what is damaged. Throws Unusable.
  core::State load();
  // In one transaction. History that is older than `keep_since` is pruned.
  void save(core::Monitor& monitor, core::Unsaved unsaved, Time keep_since);

  // Why the last attempt to store failed; empty if it didn't.
  const std::string& error() const { return error_; }
  // Where what was last found damaged since the start is kept; empty if nothing was.
  const std::string& set_aside() const { return set_aside_; }

 private:
  struct Connection;

  core::State read_or_salvage();
  core::State read(bool exclusively);
  void write_or_recover(core::Monitor& monitor, core::Unsaved unsaved, Time keep_since);
  void open_for_writing();
  void write(core::Monitor& monitor, core::Unsaved unsaved, Time keep_since);
  void write_routinely(core::Monitor& monitor, Time keep_since);
  void commit_with_history(SQLite::Transaction& transaction, core::Monitor& monitor, Time keep_since);
  bool mend_schema();
  void put_rows_aside(const std::vector<std::string>& rows);
  void put_aside(std::string_view damage);
  void salvage_into_new_file(Salvage what);

  std::filesystem::path file_;
  std::unique_ptr<Connection> connection_;
  std::size_t routine_saves_ = 0;
  std::string error_;
  std::string set_aside_;
  bool is_new_and_unproven_ = false;  // The file took a damaged one's place, and no save has succeeded since.
};

}  // namespace runnerwatch::store
