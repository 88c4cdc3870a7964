#pragma once

#include <SQLiteCpp/Database.h>

#include "core/history.h"

namespace runnerwatch::store {

// A repository is known by its id, and its rows take the name that it has in the fleet now.
void append_history(SQLite::Database& database, core::History& history, const fleet::Fleet& fleet);

// A little at a time, so that the loop doesn't stall after a long stop or a shorter `keep_history`.
void prune_history(SQLite::Database& database, Time before);

}  // namespace runnerwatch::store
