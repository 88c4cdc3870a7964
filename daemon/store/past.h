#pragma once

#include <filesystem>

#include <SQLiteCpp/Database.h>

#include "core/archive.h"

// Writing and reading the tables of the history.
namespace runnerwatch::store {

// A repository is known by its id, and its rows take the name that it has in the fleet now.
void append_history(SQLite::Database& database, core::History& history, const fleet::Fleet& fleet);

// A little at a time, so that the loop doesn't stall after a long stop or a shorter `keep_history`.
void prune_history(SQLite::Database& database, Time before);

// Each of its reads has a read-only connection of its own.
std::shared_ptr<const core::Archive> archive_in(std::filesystem::path file);

// As core::Archive::page.
boost::json::object history_page(const SQLite::Database& database, const core::HistoryQuery& query);

// The tables of sums by the day, which are kept in step with `past_jobs` and `past_usage`.

void add_to_daily_sums(SQLite::Database& database, const report::DailySums& sums);
// For the migration that begins those tables.
void sum_past_jobs(SQLite::Database& database);

// Fills in the period's sums and runner time: whole days from the sums, and the rest job by job.
void read_sums(const SQLite::Database& database, report::Period& period, bool each_job);

// Gives it the last week's results; and if it has no baselines, as after an upgrade, those of its history.
void learn_from_history(const SQLite::Database& database, fleet::Fleet& fleet);

}  // namespace runnerwatch::store
