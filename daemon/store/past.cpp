#include "store/past.h"

#include <SQLiteCpp/Statement.h>
#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "store/binding.h"
#include "store/codec.h"

namespace runnerwatch::store {
namespace {

template <typename... Values>
void run(SQLite::Statement& statement, const Values&... values) {
  bind_all(statement, values...);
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
  SQLite::Statement runs(
      database,
      "INSERT INTO past_runs VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10) ON CONFLICT DO UPDATE SET "
      "attempt = max(attempt, ?4), at = max(at, ?6), completed = iif(?4 < attempt, completed, ?7), "
      "branch = iif(?8 IS NULL, branch, ?3), workflow = coalesce(?8, workflow), fork = coalesce(?9, fork)");
  for (const fleet::RunRecord& each : history.runs) {
    run(runs, each.id, each.repo, static_cast<std::int64_t>(each.branch), each.attempt, each.created, each.updated,
        each.completed, each.workflow, each.from_fork, each.workflow_name);
  }
  SQLite::Statement incidents(database, "REPLACE INTO past_incidents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  for (const alert::Incident& incident : history.incidents) {
    const detect::Finding& finding = incident.finding;
    run(incidents, incident.id, finding.key.kind, finding.key.scope, finding.pool, name_of(finding.severity),
        finding.cause, finding.summary, finding.since, incident.clear_since, name_of(incident.ending->resolution),
        boost::json::serialize(encode(incident)), incident.story);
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

void prune_history(SQLite::Database& database, Time before) {
  for (const char* table : {"past_jobs", "past_runs", "past_incidents", "past_usage"}) {
    SQLite::Statement prune(
        database, fmt::format("DELETE FROM {0} WHERE rowid IN (SELECT rowid FROM {0} WHERE at < ? LIMIT 500)", table));
    run(prune, before);
  }
}

}  // namespace runnerwatch::store
