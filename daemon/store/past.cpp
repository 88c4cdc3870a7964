#include "store/past.h"

#include <array>

#include <SQLiteCpp/Statement.h>
#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "store/codec.h"

namespace runnerwatch::store {
namespace {

void bind_value(SQLite::Statement& statement, int index, Duration duration) {
  statement.bind(index, std::int64_t{duration.count()});
}
void bind_value(SQLite::Statement& statement, int index, Time time) {
  bind_value(statement, index, time.time_since_epoch());
}
void bind_value(SQLite::Statement& statement, int index, std::int64_t number) { statement.bind(index, number); }
void bind_value(SQLite::Statement& statement, int index, std::string_view text) {
  statement.bind(index, std::string(text));
}

template <typename Value>
void bind_value(SQLite::Statement& statement, int index, const std::optional<Value>& value) {
  value ? bind_value(statement, index, *value) : statement.bind(index);
}

template <typename... Values>
void run(SQLite::Statement& statement, const Values&... values) {
  int index = 0;
  (bind_value(statement, ++index, values), ...);
  statement.exec();
  statement.reset();
}

}  // namespace

void append_history(SQLite::Database& database, const core::History& history) {
  // A job is met again after its cause is known, and may be after a restart, before it is.
  SQLite::Statement jobs(
      database,
      "INSERT INTO past_jobs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, ''), ?, ?, ?, ?, nullif(?, ''), ?) "
      "ON CONFLICT DO UPDATE SET cause = coalesce(excluded.cause, cause), sha = coalesce(sha, excluded.sha)");
  SQLite::Statement causes(database, "UPDATE past_jobs SET cause = ? WHERE id = ?");
  for (const fleet::JobRecord& job : history.jobs) {
    if (job.only_revises_cause) {
      run(causes, job.cause, job.id);
      continue;
    }
    run(jobs, job.id, job.pool.scope, job.pool.name, job.runs_on, job.repo, job.queued, job.started, job.ended,
        job.conclusion, job.cause, job.runner, job.name, job.workflow, job.run, job.attempt, job.commit, job.url);
  }
  SQLite::Statement incidents(database, "REPLACE INTO past_incidents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  for (const alert::Incident& incident : history.incidents) {
    const detect::Finding& finding = incident.finding;
    run(incidents, incident.id, finding.key.kind, finding.key.scope, finding.pool, name_of(finding.severity),
        finding.cause, finding.summary, finding.since, incident.clear_since, name_of(incident.ending->resolution),
        boost::json::serialize(encode(incident)));
  }
  SQLite::Statement usage(
      database,
      "INSERT INTO past_usage VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT DO UPDATE SET "
      "observed = observed + ?4, idle = idle + ?5, busy = busy + ?6, offline = offline + ?7, "
      "most_queued = max(most_queued, ?8), longest_wait = max(longest_wait, ?9)");
  for (const auto& [key, used] : history.usage) {
    run(usage, key.first, key.second.scope, key.second.name, used.observed, used.idle, used.busy, used.offline,
        static_cast<std::int64_t>(used.most_queued), used.longest_wait);
  }
}

boost::json::object read_history(const std::filesystem::path& file, const core::HistoryQuery& query) {
  if (!std::filesystem::exists(file)) throw std::runtime_error("nothing has been stored yet");
  constexpr int patience_ms = 2000;
  SQLite::Database database(file, SQLite::OPEN_READONLY, patience_ms);
  constexpr std::size_t page_size = 1000;
  constexpr std::array selections{
      "id, scope, pool, runs_on, repo, queued AS queued_ms, started AS started_ms, at AS ended_ms, conclusion, cause "
      "FROM past_jobs",
      "at AS start_ms, scope, pool, observed AS observed_ms, idle AS idle_ms, busy AS busy_ms, offline AS offline_ms, "
      "most_queued, longest_wait AS longest_wait_ms FROM past_usage",
      "id, kind, scope, pool, severity, cause, summary, since AS since_ms, at AS ended_ms, resolution "
      "FROM past_incidents"};
  SQLite::Statement select(database,
                           fmt::format("SELECT at, rowid, {} WHERE (at, rowid) > (?, ?) ORDER BY at, rowid LIMIT {}",
                                       selections.at(static_cast<std::size_t>(query.table)), page_size));
  bind_value(select, 1, query.at);
  bind_value(select, 2, query.row);
  boost::json::array rows;
  boost::json::value next;
  while (select.executeStep()) {
    boost::json::object row;
    for (int n = 2; n < select.getColumnCount(); ++n) {
      const SQLite::Column column = select.getColumn(n);
      boost::json::value& value = row[column.getName()];
      if (column.isInteger()) value = column.getInt64();
      if (column.isText()) value = column.getString();
    }
    rows.push_back(std::move(row));
    if (rows.size() == page_size)
      next = fmt::format("{}-{}", select.getColumn(0).getInt64(), select.getColumn(1).getInt64());
  }
  return {{"rows", std::move(rows)}, {"next", std::move(next)}};
}

void prune_history(SQLite::Database& database, Time before) {
  for (const char* table : {"past_jobs", "past_incidents", "past_usage"}) {
    SQLite::Statement prune(
        database, fmt::format("DELETE FROM {0} WHERE rowid IN (SELECT rowid FROM {0} WHERE at < ? LIMIT 500)", table));
    run(prune, before);
  }
}

}  // namespace runnerwatch::store
