#pragma once

#include <filesystem>

#include <SQLiteCpp/Database.h>

#include "core/history.h"

namespace runnerwatch::store {

void append_history(SQLite::Database& database, const core::History& history);

// {"rows": […], "next": "AT-ROW"}, where `next` is null on the last page. It has a read-only connection of its own, so
// any thread may call it. Throws if the file can't be read.
boost::json::object read_history(const std::filesystem::path& file, const core::HistoryQuery& query);

// A little at a time, so that the loop doesn't stall after a long stop or a shorter `keep_history`.
void prune_history(SQLite::Database& database, Time before);

}  // namespace runnerwatch::store
