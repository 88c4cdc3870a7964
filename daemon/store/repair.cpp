#include "store/repair.h"

#include <SQLiteCpp/Statement.h>
#include <SQLiteCpp/Transaction.h>
#include <fmt/format.h>

#include "base/text.h"
#include "store/schema.h"

namespace runnerwatch::store {
namespace {

using Names = std::vector<std::string>;

Names column_of(const SQLite::Database& database, const std::string& select) {
  Names values;
  for (SQLite::Statement rows(database, select); rows.executeStep();) values.push_back(rows.getColumn(0).getString());
  return values;
}

Names tables_in(const SQLite::Database& database) {
  return column_of(database, "SELECT name FROM sqlite_schema WHERE type = 'table'");
}

Names columns_in(const SQLite::Database& database, const std::string& table) {
  return column_of(database, fmt::format("SELECT name FROM pragma_table_info('{}')", table));
}

// The table's own statement first, then those of its indexes.
Names definition_in(const SQLite::Database& database, const std::string& table, const char* field) {
  return column_of(database,
                   fmt::format("SELECT {} FROM sqlite_schema WHERE tbl_name = '{}' AND sql NOT NULL", field, table));
}

void keep_under_another_name(SQLite::Database& database, const SQLite::Database& model, const std::string& table) {
  for (const std::string& index : definition_in(model, table, "name")) {
    if (index != table) database.exec("DROP INDEX IF EXISTS " + index);
  }
  int number = 1;
  while (database.tableExists(fmt::format("{}_damaged_{}", table, number))) ++number;
  database.exec(fmt::format("ALTER TABLE {0} RENAME TO {0}_damaged_{1}", table, number));
}

// All of them if its version makes no sense.
Migrations up_to_version_of(SQLite::Database& database) {
  const int version = schema_version(database);
  return version > 0 && version < std::ssize(migrations()) ? migrations().first(version) : migrations();
}

// Until the first row that can't be read. Returns whether it came to the end.
bool copy_rows(const SQLite::Database& from, SQLite::Database& into, const std::string& table, const char* order) {
  const Names columns = columns_in(into, table);
  SQLite::Statement insert(
      into, fmt::format("INSERT OR IGNORE INTO {} VALUES ({})", table, join(Names(columns.size(), "?"), ", ")));
  try {
    SQLite::Statement select(from,
                             fmt::format("SELECT {} FROM {} ORDER BY rowid {}", join(columns, ", "), table, order));
    while (select.executeStep()) {
      for (int n = 0; n < select.getColumnCount(); ++n) {
        const SQLite::Column column = select.getColumn(n);
        if (column.isInteger()) {
          insert.bind(n + 1, column.getInt64());
        } else {
          column.isNull() ? insert.bind(n + 1) : insert.bind(n + 1, column.getString());
        }
      }
      insert.exec();
      insert.reset();
    }
    return true;
  } catch (const SQLite::Exception&) {
    return false;
  }
}

}  // namespace

std::vector<std::string> mend_tables(SQLite::Database& database) {
  SQLite::Database model(":memory:", SQLite::OPEN_READWRITE);
  migrate(model, up_to_version_of(database));
  Names broken = tables_in(model);
  std::erase_if(broken,
                [&](const std::string& table) { return columns_in(database, table) == columns_in(model, table); });
  if (broken.empty()) return broken;
  SQLite::Transaction transaction(database);
  for (const std::string& table : broken) {
    if (database.tableExists(table)) keep_under_another_name(database, model, table);
    for (const std::string& statement : definition_in(model, table, "sql")) database.exec(statement);
  }
  transaction.commit();
  return broken;
}

std::size_t salvage(const std::filesystem::path& damaged, SQLite::Database& into, Salvage what) {
  const int before = into.getTotalChanges();
  try {
    SQLite::Database from(damaged, SQLite::OPEN_READONLY);
    // With this, SQLite reads a file that is shorter than its header says.
    from.exec("PRAGMA writable_schema = ON");
    migrate(into, up_to_version_of(from));
    for (const std::string& table : tables_in(into)) {
      if (what == Salvage::history && !table.starts_with("past_")) continue;
      SQLite::Transaction transaction(into);
      // What lies beyond a damaged page is reached from the other end.
      if (!copy_rows(from, into, table, "ASC")) copy_rows(from, into, table, "DESC");
      transaction.commit();
    }
  } catch (const SQLite::Exception&) {  // NOLINT(bugprone-empty-catch): the count tells how far it came.
  }
  return static_cast<std::size_t>(into.getTotalChanges() - before);
}

}  // namespace runnerwatch::store
