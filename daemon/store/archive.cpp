#include <fmt/format.h>

#include "store/codec.h"
#include "store/mirror.h"
#include "store/past.h"
#include "store/rows.h"

namespace runnerwatch::store {
namespace {

// Format 1 kept only the columns.
alert::Incident incident_in(SQLite::Statement& row) {
  try {
    if (!row.getColumn("body").isNull()) return decoded<alert::Incident>(parse_stored(row.getColumn("body")));
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the columns stand in for a damaged body too.
  }
  const std::string pool = row.getColumn("pool");
  const Time ended = time_in(row.getColumn("at"));
  return {.id = row.getColumn("id"),
          .finding = {{.key = {row.getColumn("kind"), row.getColumn("scope"), pool},
                       .severity = decoded<detect::Severity>(row.getColumn("severity").getText()),
                       .pool = pool,
                       .cause = row.getColumn("cause"),
                       .since = time_in(row.getColumn("since"))},
                      "",
                      row.getColumn("summary")},
          .clear_since = ended,
          .ending = alert::WordedEnding{{decoded<detect::Resolution>(row.getColumn("resolution").getText())}},
          .resolved_at = ended};
}

// A run of a repository whose id is unknown may have been overtaken, so it passes for one of which nothing is known.
// A newer run counts as in `actions::overtakes`. One that only a webhook has shown is known by its workflow's name.
std::map<fleet::Id, core::RunStatus> statuses_of(const SQLite::Database& database,
                                                 const std::vector<fleet::JobRecord>& jobs) {
  SQLite::Statement select(
      database,
      "SELECT attempt, completed, iif(repo_id IS NULL, nullif(fork, 0), fork), "
      "(SELECT max(newer.id) FROM past_runs newer WHERE newer.repo_id = run.repo_id AND newer.branch = run.branch "
      "AND newer.created >= run.created AND (newer.created, newer.id) > (run.created, run.id) "
      "AND newer.fork IS NOT 1 AND newer.skipped IS NOT 1 AND coalesce(newer.proposed = run.proposed, 1) "
      "AND coalesce(newer.workflow = run.workflow, newer.workflow_name = ?2)), created "
      "FROM past_runs run WHERE id = ?1");
  std::map<fleet::Id, core::RunStatus> statuses;
  for (const fleet::JobRecord& job : jobs) {
    if (statuses.contains(job.run)) continue;
    select.reset();
    bind_all(select, job.run, job.workflow);
    if (!select.executeStep()) continue;
    const SQLite::Column fork = select.getColumn(2);
    statuses[job.run] = {select.getColumn(0).getInt(), select.getColumn(1).getInt() != 0,
                         fork.isNull() ? std::nullopt : std::optional(fork.getInt() != 0),
                         select.getColumn(3).getInt64(), time_in(select.getColumn(4))};
  }
  return statuses;
}

class FileArchive final : public core::Archive {
 public:
  explicit FileArchive(std::filesystem::path file) : file_(std::move(file)) {}

  boost::json::object page(const core::HistoryQuery& query) const override { return history_page(open(), query); }

  std::vector<alert::Incident> incidents(const core::IncidentQuery& query) const override {
    const SQLite::Database database = open();
    SQLite::Statement select(
        database,
        fmt::format(
            "SELECT * FROM past_incidents WHERE {} AND at >= ?1 AND "
            "(?3 = '' OR instr(',' || ?3 || ',', ',' || coalesce(story, id) || ',')) AND ?4 IN ('', kind) ORDER BY at",
            query.id.empty() ? "?2 = ''" : "id = ?2"));
    bind_all(select, query.ended_after, query.id, query.stories, query.kind);
    std::vector<alert::Incident> found;
    while (select.executeStep()) found.push_back(incident_in(select));
    return found;
  }

  std::vector<core::TimelineEntry> timeline(const alert::Incident& incident) const override {
    const SQLite::Database database = open();
    SQLite::Statement select(
        database, "SELECT * FROM past_timelines WHERE incident = ? OR story = ? ORDER BY rowid DESC LIMIT 500");
    bind_all(select, incident.id, incident.story);
    std::vector<core::TimelineEntry> found;
    while (select.executeStep())
      found.push_back({time_in(select.getColumn(0)), select.getColumn(1), select.getColumn(2), select.getColumn(3),
                       select.getColumn(4), select.getColumn(5)});
    std::ranges::reverse(found);
    return found;
  }

  report::Period period(Time from, Time to, bool each_job) const override {
    report::Period whole = coverage(from, to);
    whole.incidents = incident_lines(from, to);
    SQLite::Database database = open();
    // So that the sums and the jobs are of one moment.
    database.exec("BEGIN");
    read_sums(database, whole, each_job);
    return whole;
  }

  report::Period coverage(Time from, Time to) const override {
    const SQLite::Database database = open();
    report::Period period{.from = from, .to = to};
    for (SQLite::Statement rows(database, "SELECT * FROM past_watches ORDER BY since"); rows.executeStep();)
      period.watched.push_back({rows.getColumn(0), time_in(rows.getColumn(1)), time_in(rows.getColumn(2))});
    SQLite::Statement unread(
        database, "SELECT scope, at, unread_runs FROM past_coverage WHERE at > ? AND at < ? AND unread_runs > 0");
    bind_all(unread, from - core::History::period, to);
    while (unread.executeStep())
      period.unread.push_back({unread.getColumn(0), time_in(unread.getColumn(1)), unread.getColumn(2)});
    return period;
  }

  std::map<Time, Duration> observed(const std::string& scope, Time from, Time to) const override {
    const SQLite::Database database = open();
    SQLite::Statement rows(database, "SELECT at, observed FROM past_coverage WHERE at >= ? AND at < ? AND scope = ?");
    bind_all(rows, from, to, scope);
    std::map<Time, Duration> found;
    while (rows.executeStep()) found[time_in(rows.getColumn(0))] = duration_in(rows.getColumn(1));
    return found;
  }

  std::vector<report::IncidentLine> incident_lines(Time from, Time to) const override {
    const SQLite::Database database = open();
    SQLite::Statement rows(database,
                           "SELECT id, kind, scope, pool, severity, cause, summary, since, at, resolution, "
                           "instr(body, '\"ended_unseen\":true') > 0 FROM past_incidents WHERE at >= ? AND since < ?");
    bind_all(rows, from, to);
    std::vector<report::IncidentLine> found;
    while (rows.executeStep()) {
      found.push_back({rows.getColumn(0),
                       rows.getColumn(1),
                       {rows.getColumn(2), rows.getColumn(3)},
                       rows.getColumn(4),
                       rows.getColumn(5),
                       rows.getColumn(6),
                       time_in(rows.getColumn(7)),
                       time_in(rows.getColumn(8)),
                       rows.getColumn(9),
                       rows.getColumn(10).getInt() != 0});
    }
    return found;
  }

  // Period by period, since the only index is by time first.
  std::map<Time, core::History::Usage> usage(const fleet::ScopedName& pool, Time from, Time to) const override {
    const SQLite::Database database = open();
    SQLite::Statement rows(
        database,
        "WITH RECURSIVE periods(start) AS (SELECT ?1 - ?1 % ?3 UNION ALL SELECT start + ?3 FROM periods WHERE start + "
        "?3 < ?2) "
        "SELECT at, observed, idle, busy, offline, most_queued, longest_wait FROM periods CROSS JOIN past_usage "
        "WHERE at = start AND scope = ?4 AND pool = ?5");
    bind_all(rows, from, to, core::History::period, pool.scope, pool.name);
    std::map<Time, core::History::Usage> found;
    while (rows.executeStep()) {
      const auto duration = [&](int column) { return duration_in(rows.getColumn(column)); };
      found[time_in(rows.getColumn(0))] = {
          {duration(1), duration(2), duration(3), duration(4)}, rows.getColumn(5).getUInt(), duration(6)};
    }
    return found;
  }

  Failures failures(Time from, Time to, const std::function<bool(const fleet::JobRecord&)>& wanted,
                    std::size_t most) const override {
    const SQLite::Database database = open();
    SQLite::Statement select(database,
                             "SELECT * FROM past_jobs WHERE at BETWEEN ? AND ? AND "
                             "conclusion NOT IN ('success', 'skipped', 'neutral') ORDER BY at DESC");
    bind_all(select, from, to);
    Failures found;
    while (found.jobs.size() < most && select.executeStep()) {
      if (fleet::JobRecord job = job_in(select); wanted(job)) found.jobs.push_back(std::move(job));
    }
    found.runs = statuses_of(database, found.jobs);
    return found;
  }

 private:
  SQLite::Database open() const {
    if (!std::filesystem::exists(file_)) throw std::runtime_error("nothing has been stored yet");
    constexpr int patience_ms = 2000;
    return {file_.string(), SQLite::OPEN_READONLY | SQLite::OPEN_NOMUTEX, patience_ms};
  }

  std::filesystem::path file_;
};

}  // namespace

std::shared_ptr<const core::Archive> archive_in(std::filesystem::path file) {
  return std::make_shared<FileArchive>(std::move(file));
}

}  // namespace runnerwatch::store
