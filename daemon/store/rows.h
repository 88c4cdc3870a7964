#pragma once

#include <SQLiteCpp/Statement.h>

#include "fleet/history/records.h"

// Rows of the history, in and out.
namespace runnerwatch::store {

inline void bind_value(SQLite::Statement& statement, int index, Duration duration) {
  statement.bind(index, std::int64_t{duration.count()});
}
inline void bind_value(SQLite::Statement& statement, int index, Time time) {
  bind_value(statement, index, time.time_since_epoch());
}
inline void bind_value(SQLite::Statement& statement, int index, std::int64_t number) { statement.bind(index, number); }
inline void bind_value(SQLite::Statement& statement, int index, std::string_view text) {
  statement.bind(index, std::string(text));
}

template <typename Value>
void bind_value(SQLite::Statement& statement, int index, const std::optional<Value>& value) {
  value ? bind_value(statement, index, *value) : statement.bind(index);
}

template <typename... Values>
void bind_all(SQLite::Statement& statement, const Values&... values) {
  int index = 0;
  (bind_value(statement, ++index, values), ...);
}

inline Duration duration_in(const SQLite::Column& column) { return Duration(column.getInt64()); }
inline Time time_in(const SQLite::Column& column) { return Time(duration_in(column)); }

template <typename... Values>
int execute(SQLite::Statement& statement, const Values&... values) {
  bind_all(statement, values...);
  const int changed = statement.exec();
  statement.reset();
  return changed;
}

// From `SELECT * FROM past_jobs`. Without `whole`, it has only what is summed.
inline fleet::JobRecord job_in(const SQLite::Statement& row, bool whole = true) {
  enum Column {
    id,
    scope,
    pool,
    runs_on,
    repo,
    queued,
    started,
    at,
    conclusion,
    cause,
    runner,
    name,
    workflow,
    run,
    attempt,
    sha,
    url,
    repo_id
  };
  const auto text = [&](Column column) { return row.getColumn(column).getString(); };
  fleet::JobRecord job{.id = row.getColumn(id).getInt64(),
                       .pool = {text(scope), text(pool)},
                       .runs_on = text(runs_on),
                       .repo = text(repo),
                       .queued = time_in(row.getColumn(queued)),
                       .ended = time_in(row.getColumn(at)),
                       .conclusion = text(conclusion),
                       .workflow = text(workflow)};
  if (!row.isColumnNull(started)) job.started = time_in(row.getColumn(started));
  if (!row.isColumnNull(cause)) job.cause = text(cause);
  if (!whole) return job;
  job.runner = text(runner);
  job.name = text(name);
  job.run = row.getColumn(run).getInt64();
  job.attempt = row.getColumn(attempt).getInt();
  job.url = text(url);
  // The migration to format 3 reads rows that lack it.
  if (row.getColumnCount() > repo_id) job.repo_id = row.getColumn(repo_id).getInt64();
  return job;
}

}  // namespace runnerwatch::store
