#include "store/schema.h"

#include <SQLiteCpp/Transaction.h>

#include "store/past.h"

namespace runnerwatch::store {
namespace {

// The present state is rows of JSON, as store/fields.h describes. The history has columns, to be queried.
// Times are Unix milliseconds.
constexpr const char* version_1 = R"(
CREATE TABLE incidents      (id INTEGER PRIMARY KEY, key TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE silences       (id INTEGER PRIMARY KEY, key TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE told           (id INTEGER PRIMARY KEY, key TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE outbox         (id INTEGER PRIMARY KEY, key TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE receiver_notes (id INTEGER PRIMARY KEY, key TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE receivers      (id INTEGER PRIMARY KEY, key TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE pages          (id INTEGER PRIMARY KEY, key TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE orgs           (id INTEGER PRIMARY KEY, key TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE runner_lists   (id INTEGER PRIMARY KEY, key TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE runners        (id INTEGER PRIMARY KEY, key TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE pools          (id INTEGER PRIMARY KEY, key TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE scale_sets     (id INTEGER PRIMARY KEY, key TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE queues         (id INTEGER PRIMARY KEY, key TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE repos          (id INTEGER PRIMARY KEY, key TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE runs           (id INTEGER PRIMARY KEY, key TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE job_kinds      (id INTEGER PRIMARY KEY, key TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE versions       (id INTEGER PRIMARY KEY, key TEXT NOT NULL, body TEXT NOT NULL);

CREATE TABLE past_incidents (
  id TEXT PRIMARY KEY, kind TEXT NOT NULL, scope TEXT NOT NULL, pool TEXT NOT NULL, severity TEXT NOT NULL,
  cause TEXT NOT NULL, summary TEXT NOT NULL, since INTEGER NOT NULL, at INTEGER NOT NULL, resolution TEXT NOT NULL);
CREATE INDEX past_incidents_by_time ON past_incidents (at);

CREATE TABLE past_jobs (
  id INTEGER PRIMARY KEY, scope TEXT NOT NULL, pool TEXT NOT NULL, runs_on TEXT NOT NULL, repo TEXT NOT NULL,
  queued INTEGER NOT NULL, started INTEGER, at INTEGER NOT NULL, conclusion TEXT NOT NULL, cause TEXT);
CREATE INDEX past_jobs_by_time ON past_jobs (at);

CREATE TABLE past_usage (
  at INTEGER NOT NULL, scope TEXT NOT NULL, pool TEXT NOT NULL, observed INTEGER NOT NULL, idle INTEGER NOT NULL,
  busy INTEGER NOT NULL, offline INTEGER NOT NULL, most_queued INTEGER NOT NULL, longest_wait INTEGER NOT NULL,
  UNIQUE (at, scope, pool));
)";

// The new columns are null in rows that format 1 wrote.
constexpr const char* version_2 = R"(
CREATE TABLE budgets (id INTEGER PRIMARY KEY, key TEXT NOT NULL, body TEXT NOT NULL);
UPDATE pages SET
  key = json_array(json_object('endpoint', 'runs', 'id', key -> 0, 'name', key -> 1), 0),
  body = json_set(json_remove(body, '$.runs', '$.total_count'), '$.page',
                  json_object('items', json_array(2, body -> 'runs'), 'total_count', body -> 'total_count'))
  WHERE json_valid(key) AND json_valid(body);
ALTER TABLE past_incidents ADD body TEXT;
ALTER TABLE past_jobs ADD runner TEXT;
ALTER TABLE past_jobs ADD name TEXT;
ALTER TABLE past_jobs ADD workflow TEXT;
ALTER TABLE past_jobs ADD run INTEGER;
ALTER TABLE past_jobs ADD attempt INTEGER;
ALTER TABLE past_jobs ADD sha TEXT;
ALTER TABLE past_jobs ADD url TEXT;
CREATE INDEX past_jobs_by_runner ON past_jobs (runner, at) WHERE runner NOT NULL;
CREATE INDEX past_jobs_by_repo ON past_jobs (repo, at);
)";

// A run's workflow and fork are null until a list has shown it.
constexpr const char* version_3 = R"(
ALTER TABLE past_incidents ADD story TEXT;
CREATE TABLE host_evidence (id INTEGER PRIMARY KEY, key TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE past_runs (
  id INTEGER PRIMARY KEY, repo TEXT NOT NULL, branch INTEGER NOT NULL, attempt INTEGER NOT NULL,
  created INTEGER NOT NULL, at INTEGER NOT NULL, completed INTEGER NOT NULL, workflow INTEGER, fork INTEGER,
  workflow_name TEXT);
CREATE INDEX past_runs_by_time ON past_runs (at);
CREATE INDEX past_runs_by_branch ON past_runs (repo, branch, created);

CREATE TABLE past_timelines (
  at INTEGER NOT NULL, incident TEXT NOT NULL, story TEXT, kind TEXT NOT NULL, text TEXT NOT NULL, receiver TEXT);
CREATE INDEX past_timelines_by_time ON past_timelines (at);
CREATE INDEX past_timelines_by_incident ON past_timelines (incident);
CREATE INDEX past_timelines_by_story ON past_timelines (story) WHERE story NOT NULL;
CREATE INDEX past_incidents_by_story ON past_incidents (story);

CREATE TABLE past_incident_runners (runner TEXT NOT NULL, incident TEXT NOT NULL, at INTEGER NOT NULL, UNIQUE (runner, incident));
CREATE INDEX past_incident_runners_by_time ON past_incident_runners (at);
INSERT OR IGNORE INTO past_incident_runners SELECT value ->> 'name', past_incidents.id, at
  FROM past_incidents, json_each(iif(json_valid(body), body, '{}'), '$.finding.runners') WHERE type = 'object';

CREATE TABLE past_watches (scope TEXT NOT NULL, since INTEGER NOT NULL, at INTEGER NOT NULL, UNIQUE (scope, since));
INSERT INTO past_watches SELECT scope, min(at), max(at) + 300000 FROM (
  SELECT scope, at, at / 300000 - row_number() OVER (PARTITION BY scope ORDER BY at) AS stretch
  FROM (SELECT DISTINCT scope, at FROM past_usage)) GROUP BY scope, stretch;

CREATE TABLE past_daily_usage (
  at INTEGER NOT NULL, scope TEXT NOT NULL, pool TEXT NOT NULL, observed INTEGER NOT NULL, idle INTEGER NOT NULL,
  busy INTEGER NOT NULL, offline INTEGER NOT NULL, UNIQUE (at, scope, pool));
INSERT INTO past_daily_usage SELECT at - at % 86400000, scope, pool, sum(observed), sum(idle), sum(busy), sum(offline)
  FROM past_usage GROUP BY 1, 2, 3;
CREATE TABLE past_daily_jobs (
  at INTEGER NOT NULL, scope TEXT NOT NULL, pool TEXT NOT NULL, repo TEXT NOT NULL, workflow TEXT NOT NULL,
  jobs INTEGER NOT NULL, busy INTEGER NOT NULL, longest_wait INTEGER NOT NULL, waits TEXT NOT NULL,
  UNIQUE (at, scope, pool, repo, workflow));
CREATE TABLE past_daily_failures (
  at INTEGER NOT NULL, scope TEXT NOT NULL, pool TEXT NOT NULL, cause TEXT NOT NULL, minutes_unserved INTEGER NOT NULL,
  jobs INTEGER NOT NULL, busy INTEGER NOT NULL, lasted INTEGER NOT NULL, UNIQUE (at, scope, pool, cause, minutes_unserved));
CREATE TABLE past_daily_runners (
  at INTEGER NOT NULL, runner TEXT NOT NULL, scope TEXT NOT NULL, pool TEXT NOT NULL, jobs INTEGER NOT NULL,
  failed INTEGER NOT NULL, UNIQUE (at, runner, scope, pool));
)";

// A kind of job brings its longest pass. For the rest, a start learns the baselines from the history.
// Older jobs keep a null `repo_id`, and follow their repository by its name. The last five columns are
// compare::Traits; older jobs have none, and are compared by their causes.
constexpr const char* version_4 = R"(
CREATE TABLE usual_waits   (id INTEGER PRIMARY KEY, key TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE usual_loads   (id INTEGER PRIMARY KEY, key TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE usual_demand  (id INTEGER PRIMARY KEY, key TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE usual_kinds   (id INTEGER PRIMARY KEY, key TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE usual_runners (id INTEGER PRIMARY KEY, key TEXT NOT NULL, body TEXT NOT NULL);
INSERT INTO usual_kinds (key, body)
  SELECT key, json_object('last_seen', body ->> 'last_seen', 'weeks', json_array(json_array(
    (body ->> 'last_seen') / 604800000 * 604800000,
    json_object('passes', (body ->> 'passes') + coalesce(body ->> '$.earlier.passes', 0),
                'longest', max(body ->> 'longest', coalesce(body ->> '$.earlier.longest', 0))))))
  FROM job_kinds WHERE CASE WHEN json_valid(body) THEN body ->> 'passes' > 0 END;
DROP TABLE job_kinds;

ALTER TABLE past_jobs ADD repo_id INTEGER;
ALTER TABLE past_jobs ADD outcome INTEGER;
ALTER TABLE past_jobs ADD change INTEGER;
ALTER TABLE past_jobs ADD branch INTEGER;
ALTER TABLE past_jobs ADD step INTEGER;
ALTER TABLE past_jobs ADD error INTEGER;
INSERT OR IGNORE INTO past_daily_failures
  SELECT at - at % 86400000, scope, pool, '', 0, count(*), coalesce(sum(max(at - max(started, queued), 0)), 0),
         sum(max(at - queued, 0))
  FROM past_jobs WHERE cause IS NULL AND conclusion NOT IN ('success', 'skipped', 'neutral') GROUP BY 1, 2, 3;
ALTER TABLE past_runs ADD repo_id INTEGER;
UPDATE past_runs SET repo_id = known.id FROM (
  SELECT body ->> 'name' AS name, nullif(max(body ->> 'id', coalesce(body ->> 'github_id', 0)), 0) AS id
  FROM repos WHERE json_valid(body)) AS known WHERE known.name = repo;
DROP INDEX past_runs_by_branch;
CREATE INDEX past_runs_by_branch ON past_runs (repo_id, branch, created);
)";

constexpr const char* version_5 = R"(
CREATE TABLE actions   (id INTEGER PRIMARY KEY, key TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE lost_runs (id INTEGER PRIMARY KEY, key TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE pulls     (id INTEGER PRIMARY KEY, key TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE drains    (id INTEGER PRIMARY KEY, key TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE removals  (id INTEGER PRIMARY KEY, key TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE past_coverage (
  at INTEGER NOT NULL, scope TEXT NOT NULL, observed INTEGER NOT NULL, unread_runs INTEGER NOT NULL, UNIQUE (at, scope));
INSERT INTO past_coverage SELECT at, scope, max(observed), 0 FROM past_usage GROUP BY 1, 2;
ALTER TABLE past_daily_jobs ADD failed INTEGER NOT NULL DEFAULT 0;
UPDATE past_daily_jobs AS days SET failed = min(counted.failed, days.jobs) FROM (
  SELECT at - at % 86400000 AS day, scope, pool, repo, coalesce(workflow, '') AS workflow, count(*) AS failed
  FROM past_jobs WHERE conclusion = 'failure' GROUP BY 1, 2, 3, 4, 5) AS counted
  WHERE (days.at, days.scope, days.pool, days.repo, days.workflow) =
        (counted.day, counted.scope, counted.pool, counted.repo, counted.workflow);
)";

// The sums of a repository that is no longer watched keep the id 0. What a machine showed keeps its sentence.
constexpr const char* version_6 = R"(
ALTER TABLE past_daily_jobs RENAME TO by_name;
CREATE TABLE past_daily_jobs (
  at INTEGER NOT NULL, scope TEXT NOT NULL, pool TEXT NOT NULL, repo TEXT NOT NULL, workflow TEXT NOT NULL,
  jobs INTEGER NOT NULL, busy INTEGER NOT NULL, longest_wait INTEGER NOT NULL, waits TEXT NOT NULL,
  failed INTEGER NOT NULL, repo_id INTEGER NOT NULL, UNIQUE (at, scope, pool, repo, workflow, repo_id));
INSERT INTO past_daily_jobs SELECT by_name.*, max(coalesce(known.id, 0), 0) FROM by_name LEFT JOIN (
  SELECT body ->> 'name' AS name, max(max(body ->> 'id', coalesce(body ->> 'github_id', 0))) AS id
  FROM repos WHERE json_valid(body) GROUP BY 1) AS known ON known.name = repo;
DROP TABLE by_name;
ALTER TABLE past_runs ADD proposed INTEGER;
ALTER TABLE past_runs ADD skipped INTEGER;
UPDATE host_evidence
  SET body = json_set(json_remove(body, '$.detail'), '$.sign', json_object('kind', 'as_stored', 'subject', body ->> 'detail'))
  WHERE json_valid(body);
)";

constexpr std::array all_migrations{Migration{version_1},
                                    Migration{version_2, rewrite_for_format_2},
                                    Migration{version_3, sum_past_jobs},
                                    Migration{version_4, rewrite_for_format_4},
                                    Migration{version_5},
                                    Migration{version_6}};

}  // namespace

Migrations migrations() { return all_migrations; }

int schema_version(SQLite::Database& database) { return database.execAndGet("PRAGMA user_version").getInt(); }

void migrate(SQLite::Database& database, Migrations steps) {
  const auto version = static_cast<std::size_t>(schema_version(database));
  if (version >= steps.size()) return;
  SQLite::Transaction transaction(database);
  for (const Migration& step : steps.subspan(version)) {
    database.exec(step.sql);
    if (step.rewrite_rows) step.rewrite_rows(database);
  }
  database.exec("PRAGMA user_version = " + std::to_string(steps.size()));
  transaction.commit();
}

}  // namespace runnerwatch::store
