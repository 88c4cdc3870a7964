#pragma once

#include <SQLiteCpp/Database.h>

namespace runnerwatch::store {

// Format 1 has a finding's runners as names, its jobs as ids, and every kind's details side by side. This makes
// references of them, and fills in the history of jobs, from what the other tables still know.
void rewrite_for_format_2(SQLite::Database& database);

}  // namespace runnerwatch::store
