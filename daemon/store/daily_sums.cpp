#include <cstring>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "store/past.h"
#include "store/rows.h"

namespace runnerwatch::store {
namespace {

using report::day_of;

// So many are read, and replayed for the sizing advice, in about a tenth of a second.
constexpr std::int64_t most_jobs_to_read = 25'000;

// "0 12 3 …"
report::Waits waits_in(const SQLite::Column& longest, const SQLite::Column& counts) {
  report::Waits waits{.longest = duration_in(longest)};
  const char* at = counts.getText();
  const char* end = at + std::strlen(at);
  for (std::int64_t& count : waits.counts) at = std::min(std::from_chars(at, end, count).ptr + 1, end);
  return waits;
}

std::string counts_of(const report::Waits& waits) { return fmt::format("{}", fmt::join(waits.counts, " ")); }

void add_failures_and_results(SQLite::Database& database, const report::DailySums& sums) {
  SQLite::Statement failures(
      database,
      "INSERT INTO past_daily_failures VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT DO UPDATE SET "
      "jobs = jobs + ?6, busy = busy + ?7, lasted = lasted + ?8");
  for (const auto& [key, row] : sums.failures)
    execute(failures, key.day, key.pool.scope, key.pool.name, key.cause, key.minutes_unserved, row.jobs, row.busy,
            row.lasted);
  SQLite::Statement runners(database,
                            "INSERT INTO past_daily_runners VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE SET "
                            "jobs = jobs + ?5, failed = failed + ?6");
  for (const auto& [key, row] : sums.results)
    execute(runners, key.day, key.runner, key.pool.scope, key.pool.name, row.jobs, row.failed);
}

fleet::ScopedName pool_at(const SQLite::Statement& row, int column) {
  return {row.getColumn(column), row.getColumn(column + 1)};
}

template <typename Take>
void each_row(const SQLite::Database& database, const std::string& select, Time from, Time to, Take take) {
  SQLite::Statement rows(database, select);
  bind_all(rows, from, to);
  while (from < to && rows.executeStep()) take(rows);
}

void read_jobs(const SQLite::Database& database, Time from, Time to, report::DailySums& sums) {
  each_row(database, "SELECT * FROM past_jobs WHERE at >= ? AND at < ?", from, to,
           [&](const SQLite::Statement& row) { sums.add(job_in(row, false)); });
}

void read_days(const SQLite::Database& database, Time from, Time to, report::DailySums& sums) {
  each_row(
      database, "SELECT * FROM past_daily_jobs WHERE at >= ? AND at < ?", from, to, [&](const SQLite::Statement& row) {
        sums.use.emplace_hint(sums.use.end(),
                              report::Use::Key{time_in(row.getColumn(0)), pool_at(row, 1), row.getColumn(3),
                                               row.getColumn(4), row.getColumn(10).getInt64()},
                              report::Use{row.getColumn(5).getInt64(), duration_in(row.getColumn(6)),
                                          waits_in(row.getColumn(7), row.getColumn(8)), row.getColumn(9).getInt64()});
      });
  each_row(
      database, "SELECT * FROM past_daily_failures WHERE at >= ? AND at < ?", from, to,
      [&](const SQLite::Statement& row) {
        sums.failures[{time_in(row.getColumn(0)), pool_at(row, 1), row.getColumn(3), row.getColumn(4).getInt64()}] = {
            row.getColumn(5).getInt64(), duration_in(row.getColumn(6)), duration_in(row.getColumn(7))};
      });
}

void read_runner_time(const SQLite::Database& database, const char* table, Time from, Time to, report::Period& period) {
  each_row(database,
           fmt::format("SELECT scope, pool, sum(observed), sum(idle), sum(busy), sum(offline) FROM {} WHERE at >= ? "
                       "AND at < ? GROUP BY 1, 2",
                       table),
           from, to, [&](const SQLite::Statement& row) {
             const auto sum = [&](int column) { return duration_in(row.getColumn(column)); };
             period.runner_time[pool_at(row, 0)] += {sum(2), sum(3), sum(4), sum(5)};
           });
}

// A runner's days are summed under the first.
void read_results(const SQLite::Database& database, report::Period& period) {
  each_row(database, "SELECT runner, scope, pool, jobs, failed FROM past_daily_runners WHERE at >= ? AND at < ?",
           day_of(period.from), period.to, [&](const SQLite::Statement& row) {
             report::Results& results = period.sums.results[{day_of(period.from), row.getColumn(0), pool_at(row, 1)}];
             results.jobs += row.getColumn(3).getInt64();
             results.failed += row.getColumn(4).getInt64();
           });
}

bool has_few_jobs(const SQLite::Database& database, Time from, Time to) {
  SQLite::Statement count(database, "SELECT count(*) FROM (SELECT 1 FROM past_jobs WHERE at >= ? AND at < ? LIMIT ?)");
  bind_all(count, from, to, most_jobs_to_read);
  return count.executeStep() && count.getColumn(0).getInt64() < most_jobs_to_read;
}

}  // namespace

void add_to_daily_sums(SQLite::Database& database, const report::DailySums& sums) {
  SQLite::Statement known(database,
                          "SELECT longest_wait, waits FROM past_daily_jobs "
                          "WHERE (at, scope, pool, repo, workflow, repo_id) = (?, ?, ?, ?, ?, ?)");
  SQLite::Statement add(database,
                        "INSERT INTO past_daily_jobs VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11) "
                        "ON CONFLICT DO UPDATE SET jobs = jobs + ?6, busy = busy + ?7, longest_wait = ?8, waits = ?9, "
                        "failed = failed + ?10");
  for (const auto& [key, use] : sums.use) {
    report::Waits waits = use.waits;
    bind_all(known, key.day, key.pool.scope, key.pool.name, key.repo, key.workflow, key.repo_id);
    if (known.executeStep()) waits += waits_in(known.getColumn(0), known.getColumn(1));
    known.reset();
    execute(add, key.day, key.pool.scope, key.pool.name, key.repo, key.workflow, use.jobs, use.busy, waits.longest,
            counts_of(waits), use.failed, key.repo_id);
  }
  add_failures_and_results(database, sums);
}

void sum_past_jobs(SQLite::Database& database) {
  std::set<std::string> reused;
  for (SQLite::Statement rows(database,
                              "SELECT runner FROM past_jobs WHERE runner NOT NULL GROUP BY runner HAVING count(*) > 1");
       rows.executeStep();)
    reused.insert(rows.getColumn(0).getString());
  report::DailySums sums;
  for (SQLite::Statement rows(database, "SELECT * FROM past_jobs"); rows.executeStep();) {
    fleet::JobRecord job = job_in(rows);
    job.on_static_runner = reused.contains(job.runner);
    sums.add(job);
  }
  SQLite::Statement add(database, "INSERT INTO past_daily_jobs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)");
  for (const auto& [key, use] : sums.use)
    execute(add, key.day, key.pool.scope, key.pool.name, key.repo, key.workflow, use.jobs, use.busy, use.waits.longest,
            counts_of(use.waits));
  add_failures_and_results(database, sums);
}

void read_sums(const SQLite::Database& database, report::Period& period, bool each_job) {
  const Time first_day = std::min(day_of(period.from + one_day - 1ms), period.to);
  const Time last_day = std::max(day_of(period.to), first_day);
  report::DailySums& sums = period.sums;
  sums.keeps_each_job = each_job && has_few_jobs(database, period.from, period.to);
  if (sums.keeps_each_job) {
    read_jobs(database, first_day, last_day, sums);
  } else {
    read_days(database, first_day, last_day, sums);
  }
  read_runner_time(database, "past_daily_usage", first_day, last_day, period);
  for (const auto& [from, to] : {std::pair(period.from, first_day), std::pair(last_day, period.to)}) {
    read_jobs(database, from, to, sums);
    read_runner_time(database, "past_usage", from, to, period);
  }
  if (each_job) read_results(database, period);
}

}  // namespace runnerwatch::store
