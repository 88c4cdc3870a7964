#pragma once

#include <SQLiteCpp/Database.h>

#include "core/history.h"

namespace runnerwatch::store {

void append_history(SQLite::Database& database, const core::History& history);

// A little at a time, so that the loop doesn't stall after a long stop or a shorter `keep_history`.
void prune_history(SQLite::Database& database, Time before);

}  // namespace runnerwatch::store
