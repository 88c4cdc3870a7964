#pragma once

#include <SQLiteCpp/Transaction.h>

#include "core/monitor.h"
#include "store/errors.h"
#include "store/repair.h"

namespace runnerwatch::store {

class Tables;

// The state in SQLite. Failing to store never stops the monitor: it is reported, and caught up on later.
class Store {
 public:
  explicit Store(std::filesystem::path file);
  ~Store();

  // Without what is damaged. Throws Unusable.
  core::State load();
  // Each of these is one transaction, which has the alerts and the history whole. History that is older than
  // `keep_since` is pruned.
  // A message rests on what its incident names, so that goes with it, and reaches the disk before this returns.
  void save_before_sending(core::Monitor& monitor, core::Change change, Time keep_since);
  // What has changed, under a budget of rows. Returns the pause until it should be called again.
  Duration save_routinely(core::Monitor& monitor, Time keep_since);
  void save_everything(core::Monitor& monitor, Time keep_since);

  // Why the last attempt to store failed; empty if it didn't.
  const std::string& error() const { return error_; }
  // Where what was last found damaged since the start is kept; empty if nothing was.
  const std::string& set_aside() const { return set_aside_; }

 private:
  struct Connection;
  using Writing = std::function<void(Tables& tables)>;

  core::State read_or_salvage();
  core::State read(bool exclusively);
  void save(core::Monitor& monitor, bool is_urgent, Time keep_since, const Writing& of_fleet);
  void write_or_recover(const std::function<void(bool with_history)>& write);
  void open_for_writing();
  bool mend_schema();
  void put_rows_aside(const std::vector<std::string>& rows);
  void put_aside(std::string_view damage);
  void salvage_into_new_file(Salvage what);

  std::filesystem::path file_;
  std::unique_ptr<Connection> connection_;
  std::string error_;
  std::string set_aside_;
  bool is_new_and_unproven_ = false;  // The file took a damaged one's place, and no save has succeeded since.
};

}  // namespace runnerwatch::store
