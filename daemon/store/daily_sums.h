#pragma once

#include <SQLiteCpp/Database.h>

#include "report/daily_sums.h"

// The tables of sums by the day, which are kept in step with `past_jobs` and `past_usage`.
namespace runnerwatch::store {

void add_to_daily_sums(SQLite::Database& database, const report::DailySums& sums);
// For the migration that begins those tables.
void sum_past_jobs(SQLite::Database& database);

// Fills in the period's sums and runner time: whole days from the sums, and the rest job by job.
void read_sums(const SQLite::Database& database, report::Period& period, bool each_job);

}  // namespace runnerwatch::store
