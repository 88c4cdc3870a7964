#pragma once

#include <SQLiteCpp/Database.h>

#include "core/archive.h"

namespace runnerwatch::store {

// As core::Archive::page.
boost::json::object history_page(const SQLite::Database& database, const core::HistoryQuery& query);

}  // namespace runnerwatch::store
