#include "store/archive.h"

#include <array>

#include <SQLiteCpp/Database.h>
#include <boost/json/parse.hpp>
#include <fmt/format.h>

#include "store/binding.h"
#include "store/codec.h"
#include "store/mirror.h"

namespace runnerwatch::store {
namespace {

Time time_in(const SQLite::Column& column) { return Time(Duration(column.getInt64())); }

// Format 1 kept only the columns.
alert::Incident incident_in(SQLite::Statement& row) {
  try {
    if (!row.getColumn("body").isNull()) return decoded<alert::Incident>(parse_stored(row.getColumn("body")));
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the columns stand in for a damaged body too.
  }
  const std::string pool = row.getColumn("pool");
  return {.id = row.getColumn("id"),
          .finding = {.key = {row.getColumn("kind"), row.getColumn("scope"), pool},
                      .pool = pool,
                      .since = time_in(row.getColumn("since"))},
          .resolved_at = time_in(row.getColumn("at"))};
}

fleet::JobRecord job_in(SQLite::Statement& row) {
  const auto text = [&](const char* column) { return row.getColumn(column).getString(); };
  fleet::JobRecord job{.id = row.getColumn("id").getInt64(),
                       .pool = {text("scope"), text("pool")},
                       .runs_on = text("runs_on"),
                       .repo = text("repo"),
                       .queued = time_in(row.getColumn("queued")),
                       .ended = time_in(row.getColumn("at")),
                       .conclusion = text("conclusion"),
                       .runner = text("runner"),
                       .name = text("name"),
                       .workflow = text("workflow"),
                       .run = row.getColumn("run").getInt64(),
                       .attempt = row.getColumn("attempt").getInt(),
                       .url = text("url")};
  if (!row.getColumn("started").isNull()) job.started = time_in(row.getColumn("started"));
  if (!row.getColumn("cause").isNull()) job.cause = text("cause");
  return job;
}

// A fork's branch of the same name is another branch. A run that only a webhook has shown is known by its workflow's
// name.
std::map<fleet::Id, core::RunFate> fates_of(const SQLite::Database& database,
                                            const std::vector<fleet::JobRecord>& jobs) {
  SQLite::Statement select(
      database,
      "SELECT attempt, completed, fork, (SELECT max(newer.id) FROM past_runs newer WHERE newer.repo = run.repo AND "
      "newer.branch = run.branch AND newer.created >= run.created AND (newer.created, newer.id) > (run.created, "
      "run.id) "
      "AND newer.fork IS NOT 1 AND coalesce(newer.workflow = run.workflow, newer.workflow_name = ?2)) "
      "FROM past_runs run WHERE id = ?1");
  std::map<fleet::Id, core::RunFate> fates;
  for (const fleet::JobRecord& job : jobs) {
    if (fates.contains(job.run)) continue;
    select.reset();
    bind_all(select, job.run, job.workflow);
    if (!select.executeStep()) continue;
    const SQLite::Column fork = select.getColumn(2);
    fates[job.run] = {select.getColumn(0).getInt(), select.getColumn(1).getInt() != 0,
                      fork.isNull() ? std::nullopt : std::optional(fork.getInt() != 0), select.getColumn(3).getInt64()};
  }
  return fates;
}

boost::json::array host_causes_in(const boost::json::value& stored) try {
  alert::Incident incident;
  if (stored.is_string())
    incident.finding.host_causes = decoded<std::vector<detect::RunnerCause>>(boost::json::parse(stored.get_string()));
  return alert::host_causes_of(incident);
} catch (const std::exception&) {
  return {};
}

class FileArchive final : public core::Archive {
 public:
  explicit FileArchive(std::filesystem::path file) : file_(std::move(file)) {}

  boost::json::object page(const core::HistoryQuery& query) const override {
    const SQLite::Database database = open();
    constexpr std::size_t page_size = 1000;
    constexpr std::array selections{
        "id, scope, pool, runs_on, repo, queued AS queued_ms, started AS started_ms, at AS ended_ms, conclusion, cause "
        "FROM past_jobs",
        "at AS start_ms, scope, pool, observed AS observed_ms, idle AS idle_ms, busy AS busy_ms, offline AS "
        "offline_ms, "
        "most_queued, longest_wait AS longest_wait_ms FROM past_usage",
        "id, kind, scope, pool, severity, cause, summary, since AS since_ms, at AS ended_ms, resolution, "
        "coalesce(story, id) AS story, iif(json_valid(body), body -> '$.finding.host_causes', NULL) AS host_causes "
        "FROM past_incidents"};
    SQLite::Statement select(database,
                             fmt::format("SELECT at, rowid, {} WHERE (at, rowid) > (?, ?) ORDER BY at, rowid LIMIT {}",
                                         selections.at(static_cast<std::size_t>(query.table)), page_size));
    bind_all(select, query.at, query.row);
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
      if (boost::json::value* causes = row.if_contains("host_causes")) *causes = host_causes_in(*causes);
      rows.push_back(std::move(row));
      if (rows.size() == page_size)
        next = fmt::format("{}-{}", select.getColumn(0).getInt64(), select.getColumn(1).getInt64());
    }
    return {{"rows", std::move(rows)}, {"next", std::move(next)}};
  }

  std::vector<alert::Incident> incidents(const core::IncidentQuery& query) const override {
    const SQLite::Database database = open();
    SQLite::Statement select(
        database,
        "SELECT * FROM past_incidents WHERE at >= ?1 AND ?2 IN ('', id) AND "
        "(?3 = '' OR instr(',' || ?3 || ',', ',' || coalesce(story, id) || ',')) AND ?4 IN ('', kind) ORDER BY at");
    bind_all(select, query.ended_after, query.id, query.stories, query.kind);
    std::vector<alert::Incident> found;
    while (select.executeStep()) found.push_back(incident_in(select));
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
    found.runs = fates_of(database, found.jobs);
    return found;
  }

 private:
  SQLite::Database open() const {
    if (!std::filesystem::exists(file_)) throw std::runtime_error("nothing has been stored yet");
    constexpr int patience_ms = 2000;
    return {file_.string(), SQLite::OPEN_READONLY, patience_ms};
  }

  std::filesystem::path file_;
};

}  // namespace

std::shared_ptr<const core::Archive> archive_in(std::filesystem::path file) {
  return std::make_shared<FileArchive>(std::move(file));
}

}  // namespace runnerwatch::store
