#pragma once

#include <filesystem>
#include <memory>

#include <SQLiteCpp/Transaction.h>

#include "core/monitor.h"
#include "store/errors.h"

namespace runnerwatch::store {

// The state in SQLite. Failing to store never stops the monitor: it is reported, and caught up on later.
class Store {
 public:
  explicit Store(std::filesystem::path file);
  ~Store();

  // Empty if there is none, or if it was damaged and has been set aside. Throws Unusable.
  core::State load();
  // In one transaction. History that is older than `keep_since` is pruned.
  void save(core::Monitor& monitor, core::Unsaved unsaved, Time keep_since);

  // A page of what has been stored of the history. Throws if it can't be read.
  boost::json::object history(const core::HistoryQuery& query) const;

  // Why the last attempt to store failed; empty if it didn't.
  const std::string& error() const { return error_; }
  // Where a damaged file was moved since the start; empty if none was.
  const std::string& set_aside() const { return set_aside_; }

 private:
  struct Connection;

  core::State read(bool exclusively);
  void write(core::Monitor& monitor, core::Unsaved unsaved, Time keep_since);
  void write_routinely(core::Monitor& monitor, Time keep_since);
  void commit_with_history(SQLite::Transaction& transaction, core::Monitor& monitor, Time keep_since);
  void put_aside(std::string_view damage);

  std::filesystem::path file_;
  std::unique_ptr<Connection> connection_;
  std::size_t routine_saves_ = 0;
  std::string error_;
  std::string set_aside_;
};

}  // namespace runnerwatch::store
