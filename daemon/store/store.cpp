#include "store/store.h"

#include <fstream>
#include <future>

#include <spdlog/spdlog.h>
#include <sqlite3.h>

#include "store/past.h"
#include "store/rows.h"
#include "store/schema.h"
#include "store/tables.h"

namespace runnerwatch::store {
namespace {

namespace fs = std::filesystem;

// A backup or a look with sqlite3 may hold a lock. A start can wait for that, and the loop can't.
constexpr int patience_at_a_start_ms = 5000;
constexpr int patience_in_the_loop_ms = 20;

bool is_damage(const SQLite::Exception& error) {
  return error.getErrorCode() == SQLITE_CORRUPT || error.getErrorCode() == SQLITE_NOTADB;
}

bool may_pass(const SQLite::Exception& error) {
  return holds(std::array{SQLITE_BUSY, SQLITE_LOCKED, SQLITE_PROTOCOL, SQLITE_NOMEM, SQLITE_IOERR, SQLITE_FULL},
               error.getErrorCode());
}

bool is_out_of_room(const SQLite::Exception& error) {
  return error.getErrorCode() == SQLITE_IOERR || error.getErrorCode() == SQLITE_FULL;
}

// It migrates a copy in memory, which has none of the history.
core::State read_without_migrating(SQLite::Database& file, int version) {
  SQLite::Database copy(":memory:", SQLite::OPEN_READWRITE);
  SQLite::Statement parts(
      file,
      "SELECT type, name, sql FROM sqlite_schema WHERE sql IS NOT NULL AND name NOT LIKE 'sqlite%' ORDER BY type DESC");
  while (parts.executeStep()) {
    copy.exec(parts.getColumn(2).getString());
    const std::string name = parts.getColumn(1).getString();
    if (parts.getColumn(0).getString() != "table" || name.starts_with("past_")) continue;
    SQLite::Statement rows(file, fmt::format(R"(SELECT key, body FROM "{}" ORDER BY id)", name));
    SQLite::Statement insert(copy, fmt::format(R"(INSERT INTO "{}" (key, body) VALUES (?, ?))", name));
    while (rows.executeStep()) execute(insert, rows.getColumn(0).getString(), rows.getColumn(1).getString());
  }
  copy.exec(fmt::format("PRAGMA user_version = {}", version));
  migrate(copy);
  core::State state = Tables().read(copy);
  constexpr int first_with_every_column = 3;
  if (version >= first_with_every_column) learn_from_history(file, state.fleet);
  return state;
}

// A file that an earlier release made must be rebuilt once, before pruning can give room back.
void let_it_shrink(SQLite::Database& database) try {
  if (database.execAndGet("PRAGMA auto_vacuum").getInt() == 0)
    database.exec("PRAGMA auto_vacuum = INCREMENTAL; VACUUM");
} catch (const SQLite::Exception& error) {
  spdlog::warn("can't compact the state, which the next start will try again: {}", error.what());
}

}  // namespace

struct Store::Connection {
  Connection(const fs::path& file, bool exclusively)
      : database(file, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE | SQLite::OPEN_FULLMUTEX, patience_in_the_loop_ms),
        exclusive(exclusively) {
    if (exclusively) database.exec("PRAGMA locking_mode = EXCLUSIVE");
  }

  // Closing would otherwise fold the write-ahead log into the file.
  void leave_untouched(bool untouched) const {
    sqlite3_db_config(database.getHandle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, untouched ? 1 : 0, nullptr);
  }

  void prepare_for_writing() {
    if (schema_version(database) == 0) database.exec("PRAGMA auto_vacuum = INCREMENTAL");
    database.exec(
        "PRAGMA journal_mode = WAL;"
        "PRAGMA journal_size_limit = 2000000; PRAGMA temp_store = MEMORY");
    // In place of SQLite's own checkpoints, which it makes inside a commit.
    const auto note_length = [](void* pages, sqlite3*, const char*, int length) {
      *static_cast<int*>(pages) = length;
      return SQLITE_OK;
    };
    sqlite3_wal_hook(database.getHandle(), note_length, &pages_in_log);
    migrate(database);
    leave_untouched(false);
    writable = true;
  }

  // On another thread, because it mostly waits for the disk.
  void checkpoint_if_due() {
    constexpr int most_pages = 450;
    if (std::exchange(pages_in_log, 0) < most_pages) return;
    checkpoint = std::async(std::launch::async, [this] { database.exec("PRAGMA wal_checkpoint(PASSIVE)"); });
  }

  // Throws what the checkpoint threw.
  void finish_checkpoint() {
    if (checkpoint.valid()) checkpoint.get();
  }

  void forget_tables() {
    tables.emplace();
    knows_nothing = true;
  }

  SQLite::Database database;
  std::optional<Tables> tables{std::in_place};
  bool knows_nothing = true;  // Of what the tables hold, so all must be written.
  int pages_in_log = 0;
  bool writable = false;
  bool exclusive = false;
  std::future<void> checkpoint;  // Last, so that closing waits for it.
};

Store::Store(fs::path file) : file_(std::move(file)) {}

Store::~Store() = default;

core::State Store::load() {
  if (!fs::exists(file_)) return {};
  try {
    core::State state = read_or_salvage();
    if (connection_) connection_->database.setBusyTimeout(patience_in_the_loop_ms);
    return state;
  } catch (const SQLite::Exception& error) {
    const std::string problem = fmt::format("can't read the state in {}: {}", file_.string(), error.what());
    if (may_pass(error))
      throw Unavailable(problem + "; try again, and if it lasts, see what has the file open, and check the disk");
    throw Unusable(problem + "; check the disk, and that this user owns the files");
  }
}

core::State Store::read_or_salvage() {
  try {
    try {
      return read(false);
    } catch (const SQLite::Exception& error) {
      // Sharing the file takes some room on the disk, and having it alone takes none.
      if (!is_out_of_room(error)) throw;
      return read(true);
    }
  } catch (const SQLite::Exception& error) {
    // After the tables have been mended, SQLITE_ERROR can only be of the file's header.
    if (!is_damage(error) && error.getErrorCode() != SQLITE_ERROR) throw;
    put_aside(error.what());
  } catch (const Damage& error) {
    put_aside(error.what());
  }
  try {
    salvage_into_new_file(Salvage::everything);
    return read(false);
  } catch (const SQLite::Exception& error) {
    spdlog::error("can't begin a new state in {}: {}", file_.string(), error.what());
    connection_.reset();
    return {};
  }
}

core::State Store::read(bool exclusively) {
  connection_.reset();
  const bool has_log = fs::exists(file_.string() + "-wal");
  connection_ = std::make_unique<Connection>(file_, exclusively);
  connection_->leave_untouched(has_log);
  SQLite::Database& database = connection_->database;
  database.setBusyTimeout(patience_at_a_start_ms);
  const int version = schema_version(database);
  if (std::cmp_greater(version, migrations().size())) {
    throw Unusable(fmt::format(
        "{} is from a newer runnerwatch: its format is {}, and this one reads up to {}. It was left untouched; run the "
        "newer release, restore a backup from before the upgrade, or choose another state_dir",
        file_.string(), version, migrations().size()));
  }
  database.exec("PRAGMA cache_size = -256");
  if (version < 0 || database.execAndGet("PRAGMA quick_check(1)").getString() != "ok")
    throw Damage("it fails SQLite's check");
  if (version == 0 && database.execAndGet("SELECT count(*) FROM sqlite_schema").getInt() > 0)
    throw Damage("it is not runnerwatch's");
  if (version == 0) {
    spdlog::warn("the state in {} is empty; if it held incidents, they are announced again", file_.string());
    return {};
  }
  mend_schema();
  try {
    migrate(database);
  } catch (const SQLite::Exception& error) {
    if (!exclusively || !is_out_of_room(error)) throw;
    spdlog::warn("there is no room to migrate {}, so it stays as it is until there is", file_.string());
    return read_without_migrating(database, version);
  }
  if (!exclusively) let_it_shrink(database);
  core::State state = connection_->tables->read(database);
  connection_->knows_nothing = false;
  put_rows_aside(connection_->tables->bad_rows());
  learn_from_history(database, state.fleet);
  return state;
}

void Store::save_before_sending(core::Monitor& monitor, core::Change change, Time keep_since) {
  // After a failure all must be written again, which is too much to try at every delivery.
  if (change == core::Change::none || (change == core::Change::deliveries && !error_.empty())) return;
  save(monitor, true, keep_since, [&](Tables& tables) {
    if (change == core::Change::deliveries) return;
    tables.write_fleet(monitor, true);
    tables.write_evidence(monitor);
  });
}

Duration Store::save_routinely(core::Monitor& monitor, Time keep_since) {
  bool is_whole = true;
  save(monitor, false, keep_since, [&](Tables& tables) { is_whole = tables.write_fleet(monitor, true); });
  return std::min<Duration>(monitor.fleet().policy.interval, 1min) / (is_whole ? 1 : 4);
}

void Store::save_everything(core::Monitor& monitor, Time keep_since) {
  save(monitor, true, keep_since, [&](Tables& tables) { tables.write_fleet(monitor, false); });
}

void Store::save(core::Monitor& monitor, bool is_urgent, Time keep_since, const Writing& of_fleet) {
  const auto write = [&](bool with_history) {
    open_for_writing();
    SQLite::Database& database = connection_->database;
    database.exec(is_urgent ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
    SQLite::Transaction transaction(database, SQLite::TransactionBehavior::IMMEDIATE);
    connection_->tables->write_alerts(database, monitor);
    if (std::exchange(connection_->knows_nothing, false)) connection_->tables->write_fleet(monitor, false);
    of_fleet(*connection_->tables);
    prune_history(database, keep_since);
    if (with_history) append_history(database, monitor.history(), monitor.fleet());
    // A little at a time, and not the pages that the next rows will take.
    constexpr int spare_pages = 64;
    if (database.execAndGet("PRAGMA freelist_count").getInt() > spare_pages)
      database.exec("PRAGMA incremental_vacuum(256)");
    transaction.commit();
    if (with_history) monitor.history() = {};
    connection_->checkpoint_if_due();
  };
  try {
    write_or_recover(write);
    is_new_and_unproven_ = false;
    // There is room again, so backups may share the file.
    if (connection_->exclusive) connection_.reset();
    if (!std::exchange(error_, {}).empty()) spdlog::info("storing the state again");
  } catch (const std::runtime_error& error) {
    if (connection_) connection_->forget_tables();
    if (error_.empty()) {
      spdlog::error(
          "can't store the state in {}: {}. Watching and alerting go on, but a restart now may repeat or lose "
          "messages; free some space on that disk, or check it",
          file_.string(), error.what());
    }
    error_ = error.what();
  }
}

void Store::write_or_recover(const std::function<void(bool with_history)>& write) {
  try {
    write(true);
  } catch (const SQLite::Exception& error) {
    if (connection_) connection_->forget_tables();
    if (error.getErrorCode() == SQLITE_ERROR && connection_ && mend_schema()) return write(true);
    // A disk that spoils every new file must not be filled with them.
    if (!is_damage(error) || is_new_and_unproven_) throw;
    put_aside(error.what());
    // Memory has all but the history, whose latest part adds to the sums that can be saved.
    write(false);
    salvage_into_new_file(Salvage::history);
    write(true);
  }
}

void Store::open_for_writing() {
  if (connection_ && connection_->writable && !fs::exists(file_)) {
    spdlog::warn("{} has been deleted, and the history with it; storing the rest anew", file_.string());
    connection_.reset();
  }
  if (!connection_) {
    connection_ = std::make_unique<Connection>(file_, false);
    connection_->database.exec("PRAGMA cache_size = -256");
  }
  connection_->finish_checkpoint();
  if (!connection_->writable) connection_->prepare_for_writing();
}

bool Store::mend_schema() {
  const auto tables = mend_tables(connection_->database);
  if (tables.empty()) return false;
  set_aside_ = fmt::format("{} ({})", file_.string(), name_some(tables));
  spdlog::error("in {}, {} missing or altered, and begun anew: {}. The others are kept", file_.string(),
                count_of(tables.size(), "table was", "tables were"), name_some(tables));
  return true;
}

void Store::put_rows_aside(const std::vector<std::string>& rows) {
  if (rows.empty()) return;
  set_aside_ = file_.string() + ".bad-rows";
  std::ofstream(set_aside_, std::ios::app) << join(rows, "\n") << '\n';
  spdlog::error("the state in {} is damaged: {} can't be read. The rest is kept, and those are moved to {}",
                file_.string(), count_of(rows.size(), "row"), set_aside_);
}

void Store::put_aside(std::string_view damage) {
  if (connection_) connection_->leave_untouched(true);
  connection_.reset();
  std::string aside = file_.string() + ".damaged";
  for (int number = 2; fs::exists(aside); ++number) aside = fmt::format("{}.damaged-{}", file_.string(), number);
  try {
    // The log goes first: left behind, it would be taken for the next file's.
    for (const char* part : {"-wal", "-shm", ""}) {
      if (fs::exists(file_.string() + part)) fs::rename(file_.string() + part, aside + part);
    }
  } catch (const fs::filesystem_error& error) {
    throw Unusable(fmt::format("{} is damaged ({}), and can't be set aside: {}; move it away", file_.string(), damage,
                               error.code().message()));
  }
  set_aside_ = aside;
  is_new_and_unproven_ = true;
  spdlog::error(
      "the state in {} is damaged: {}. It is kept as {}, and a new one is begun with what can be read of it. To "
      "restore a backup, stop runnerwatch and copy it over the new file",
      file_.string(), damage, aside);
}

void Store::salvage_into_new_file(Salvage what) {
  if (!connection_) connection_ = std::make_unique<Connection>(file_, false);
  spdlog::warn("{} could be saved from {}", count_of(salvage(set_aside_, connection_->database, what), "row"),
               set_aside_);
  open_for_writing();
}

}  // namespace runnerwatch::store
