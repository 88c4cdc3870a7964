#include "store/past.h"

#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "store/codec.h"
#include "store/rows.h"

namespace runnerwatch::store {
namespace {

// A job is met again after its cause is known, and may be after a restart, before it is.
void append_jobs(SQLite::Database& database, const core::History& history) {
  SQLite::Statement insert(database,
                           "INSERT OR IGNORE INTO past_jobs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, ''), ?, ?, "
                           "?, ?, nullif(?, ''), ?, nullif(?, 0), NULL, NULL, NULL, NULL, NULL)");
  SQLite::Statement known(database, "SELECT * FROM past_jobs WHERE id = ?");
  SQLite::Statement revise(
      database, "UPDATE past_jobs SET cause = coalesce(?, cause), sha = coalesce(sha, nullif(?, '')) WHERE id = ?");
  SQLite::Statement describe(database,
                             "UPDATE past_jobs SET outcome = ?1, change = ?, branch = ?, step = ?, error = ? "
                             "WHERE id = ? AND (outcome IS NULL OR ?1 != ?)");
  report::DailySums sums;
  for (const fleet::JobRecord& job : history.jobs) {
    if (!job.only_revises_cause &&
        execute(insert, job.id, job.pool.scope, job.pool.name, job.runs_on, job.repo, job.queued, job.started,
                job.ended, job.conclusion, job.cause, job.runner, job.name, job.workflow, job.run, job.attempt,
                job.commit, job.url, job.repo_id) > 0) {
      sums.add(job);
    } else {
      bind_all(known, job.id);
      if (job.cause && known.executeStep()) sums.change_cause(job_in(known, false), *job.cause);
      known.reset();
      execute(revise, job.cause, job.commit, job.id);
    }
    if (const auto& traits = job.traits) {
      execute(describe, static_cast<int>(traits->outcome), traits->change, traits->branch, traits->step, traits->error,
              job.id, static_cast<int>(compare::Outcome::unread));
    }
  }
  add_to_daily_sums(database, sums);
}

void append_runs(SQLite::Database& database, const core::History& history) {
  SQLite::Statement runs(
      database,
      "INSERT INTO past_runs VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, nullif(?11, 0), ?12, ?13) "
      "ON CONFLICT DO UPDATE SET attempt = max(attempt, ?4), at = max(at, ?6), "
      "completed = iif(?4 < attempt, completed, ?7), skipped = iif(?4 < attempt, skipped, ?13), "
      "branch = iif(?8 IS NULL, branch, ?3), workflow = coalesce(?8, workflow), fork = coalesce(?9, fork), "
      "repo_id = coalesce(repo_id, nullif(?11, 0)), proposed = coalesce(?12, proposed)");
  for (const fleet::RunRecord& each : history.runs) {
    execute(runs, each.id, each.repo, static_cast<std::int64_t>(each.branch), each.attempt, each.created, each.updated,
            each.completed, each.workflow, each.from_fork, each.workflow_name, each.repo_id, each.is_proposed,
            each.is_skipped);
  }
}

template <typename Records>
void name_repos(Records& records, const fleet::Fleet& fleet, std::map<fleet::Id, std::string>& names) {
  for (auto& record : records) {
    if (const fleet::Repo* repo = fleet.repo_with_id(record.repo_id)) names[record.repo_id] = record.repo = repo->name;
  }
}

void follow_renames(SQLite::Database& database, core::History& history, const fleet::Fleet& fleet) {
  std::map<fleet::Id, std::string> names;
  name_repos(history.jobs, fleet, names);
  name_repos(history.runs, fleet, names);
  SQLite::Statement stored(database, "SELECT repo FROM past_runs WHERE repo_id = ? LIMIT 1");
  for (const auto& [id, name] : names) {
    bind_all(stored, id);
    const std::string before = stored.executeStep() ? stored.getColumn(0).getString() : name;
    stored.reset();
    if (before == name) continue;
    for (const char* sql : {"UPDATE past_runs SET repo = ?2 WHERE repo_id = ?3",
                            "UPDATE past_jobs SET repo = ?2 WHERE repo = ?1 AND coalesce(repo_id, ?3) = ?3",
                            "UPDATE OR IGNORE past_daily_jobs SET repo = ?2 WHERE repo_id = ?3"}) {
      SQLite::Statement rename(database, sql);
      execute(rename, before, name, id);
    }
  }
}

void append_incidents(SQLite::Database& database, const core::History& history) {
  SQLite::Statement incidents(database, "REPLACE INTO past_incidents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  SQLite::Statement runners(database, "INSERT OR IGNORE INTO past_incident_runners VALUES (?, ?, ?)");
  for (const alert::Incident& incident : history.incidents) {
    const alert::WordedFinding& finding = incident.finding;
    execute(incidents, incident.id, finding.key.kind, finding.key.scope, finding.pool, name_of(finding.severity),
            finding.cause, finding.summary, finding.since, incident.clear_since, name_of(incident.ending->resolution),
            boost::json::serialize(encode(incident)), incident.story);
    for (const detect::RunnerRef& runner : finding.runners)
      execute(runners, runner.name, incident.id, incident.clear_since);
  }
  SQLite::Statement lines(database, "INSERT INTO past_timelines VALUES (?, ?, nullif(?, ''), ?, ?, nullif(?, ''))");
  for (const core::TimelineEntry& each : history.timeline)
    execute(lines, each.at, each.incident, each.story, each.kind, each.text, each.receiver);
}

void append_usage(SQLite::Database& database, const core::History& history) {
  const std::string add =
      "ON CONFLICT DO UPDATE SET observed = observed + ?4, idle = idle + ?5, busy = busy + ?6, offline = offline + ?7";
  SQLite::Statement periods(database, "INSERT INTO past_usage VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) " + add +
                                          ", most_queued = max(most_queued, ?8), longest_wait = max(longest_wait, ?9)");
  SQLite::Statement days(database, "INSERT INTO past_daily_usage VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) " + add);
  for (const auto& [key, used] : history.usage) {
    const auto& [at, pool] = key;
    execute(periods, at, pool.scope, pool.name, used.observed, used.idle, used.busy, used.offline,
            static_cast<std::int64_t>(used.most_queued), used.longest_wait);
    execute(days, report::day_of(at), pool.scope, pool.name, used.observed, used.idle, used.busy, used.offline);
  }
}

void append_watches(SQLite::Database& database, const core::History& history) {
  SQLite::Statement cover(database,
                          "INSERT INTO past_coverage VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET "
                          "observed = observed + ?3, unread_runs = unread_runs + ?4");
  for (const auto& [key, each] : history.coverage)
    execute(cover, key.first, key.second, each.observed, each.unread_runs);

  SQLite::Statement extend(
      database, "UPDATE past_watches SET at = max(at, ?3) WHERE scope = ?1 AND since <= ?2 AND at >= ?2 - ?4");
  SQLite::Statement begin(database, "REPLACE INTO past_watches VALUES (?, ?, ?)");
  for (const report::Watched& each : history.watched) {
    if (execute(extend, each.scope, each.from, each.to, report::Watched::slack) == 0)
      execute(begin, each.scope, each.from, each.to);
  }
}

}  // namespace

void append_history(SQLite::Database& database, core::History& history, const fleet::Fleet& fleet) {
  follow_renames(database, history, fleet);
  if (!history.jobs.empty()) append_jobs(database, history);
  if (!history.runs.empty()) append_runs(database, history);
  if (!history.incidents.empty() || !history.timeline.empty()) append_incidents(database, history);
  append_usage(database, history);
  append_watches(database, history);
}

void prune_history(SQLite::Database& database, Time before) {
  for (const std::string_view table : {"jobs", "runs", "incidents", "incident_runners", "timelines", "usage", "watches",
                                       "coverage", "daily_jobs", "daily_failures", "daily_runners", "daily_usage"}) {
    SQLite::Statement prune(
        database,
        fmt::format("DELETE FROM past_{0} WHERE rowid IN (SELECT rowid FROM past_{0} WHERE at < ? LIMIT 500)", table));
    execute(prune, table.starts_with("daily") ? report::day_of(before) : before);
  }
}

}  // namespace runnerwatch::store
