#include <boost/json/parse.hpp>
#include <fmt/format.h>

#include "store/codec.h"
#include "store/past.h"
#include "store/rows.h"

namespace runnerwatch::store {
namespace {

using Table = core::HistoryQuery::Table;

constexpr std::array table_names{"past_jobs", "past_usage", "past_incidents"};
constexpr std::array selections{
    "id, scope, pool, runs_on, repo, queued AS queued_ms, started AS started_ms, at AS ended_ms, conclusion, cause, "
    "name, run AS run_id, runner, url, workflow, attempt, sha",
    "at AS start_ms, scope, pool, observed AS observed_ms, idle AS idle_ms, busy AS busy_ms, offline AS offline_ms, "
    "most_queued, longest_wait AS longest_wait_ms",
    "id, kind, scope, pool, severity, cause, summary, since AS since_ms, at AS ended_ms, resolution, "
    "coalesce(story, id) AS story, max((SELECT count(*) FROM past_incidents kin WHERE kin.story = "
    "past_incidents.story), 1) "
    "AS incidents_in_story, instr(body, '\"ended_unseen\":true') > 0 AS ended_unseen, iif(json_valid(body), body -> "
    "'$.finding.host_causes', NULL) AS host_causes"};

constexpr int parameters_before_filters = 3;

struct Filter {
  Table table;
  std::string_view name;
  std::string_view condition;
};

constexpr std::array filters{
    Filter{Table::jobs, "runner", "runner = ?{0}"}, Filter{Table::jobs, "repo", "repo = ?{0}"},
    Filter{Table::jobs, "conclusion", "conclusion = ?{0}"},
    Filter{Table::incidents, "runner", "id IN (SELECT incident FROM past_incident_runners WHERE runner = ?{0})"},
    Filter{Table::incidents, "story", "story = ?{0}"}, Filter{Table::incidents, "kind", "kind = ?{0}"},
    // Of each story, the first of its causes.
    Filter{Table::incidents, "leads",
           "?{0} != '' AND id = coalesce((SELECT id FROM past_incidents kin WHERE kin.story = past_incidents.story "
           "ORDER BY instr(body, '\"caused_by\":\"\"') = 0, since, id LIMIT 1), id)"},
    Filter{Table::incidents, "q",
           "(instr(lower(replace(printf('%s %s %s %s %s %s %s', id, kind, cause, scope, pool, summary, "
           "iif(json_valid(body), body ->> '$.finding.title', '')), '_', ' ')), lower(replace(?{0}, '_', ' '))) OR "
           "id IN (SELECT incident FROM past_incident_runners WHERE instr(lower(runner), lower(?{0}))))"}};

std::string conditions_of(const core::HistoryQuery& query) {
  std::string conditions;
  int parameter = parameters_before_filters;
  for (const auto& entry : query.filters) {
    const auto* filter = std::ranges::find_if(
        filters, [&](const Filter& each) { return each.table == query.table && each.name == entry.first; });
    if (filter == filters.end()) throw std::invalid_argument("this part of the history has no filter " + entry.first);
    conditions += " AND " + fmt::format(fmt::runtime(filter->condition), ++parameter);
  }
  return conditions;
}

boost::json::array host_causes_in(const boost::json::value& stored) try {
  alert::Incident incident;
  if (stored.is_string())
    incident.finding.host_causes = decoded<std::vector<detect::RunnerCause>>(boost::json::parse(stored.get_string()));
  return alert::host_causes_of(incident);
} catch (const std::exception&) {
  return {};
}

boost::json::object named_columns(const SQLite::Statement& select) {
  boost::json::object row;
  for (int n = 2; n < select.getColumnCount(); ++n) {
    const SQLite::Column column = select.getColumn(n);
    boost::json::value& value = row[column.getName()];
    if (column.isInteger()) value = column.getInt64();
    if (column.isText()) value = column.getString();
  }
  if (boost::json::value* causes = row.if_contains("host_causes")) *causes = host_causes_in(*causes);
  if (boost::json::value* unseen = row.if_contains("ended_unseen")) *unseen = *unseen == 1;
  return row;
}

}  // namespace

boost::json::object history_page(const SQLite::Database& database, const core::HistoryQuery& query) {
  const auto table = static_cast<std::size_t>(query.table);
  // The rows are chosen first, so that only their bodies are parsed.
  SQLite::Statement select(database,
                           fmt::format("SELECT at, rowid, {0} FROM {1} WHERE rowid IN (SELECT rowid FROM {1} WHERE at "
                                       ">= ? AND (at, rowid) {2} (?, ?){3} "
                                       "ORDER BY at {4}, rowid {4} LIMIT {5}) ORDER BY at {4}, rowid {4}",
                                       selections.at(table), table_names.at(table), query.newest_first ? "<" : ">",
                                       conditions_of(query), query.newest_first ? "DESC" : "ASC", query.limit));
  const auto [at, row] = query.after.value_or(std::pair(query.newest_first ? never : query.since, std::int64_t{0}));
  // Going forwards, the page before has the last word: `since` moves on while pages are read.
  bind_all(select, query.newest_first ? query.since : at, at, row);
  int parameter = parameters_before_filters;
  for (const auto& [_, value] : query.filters) bind_value(select, ++parameter, value);
  boost::json::array rows;
  boost::json::value next;
  while (select.executeStep()) {
    rows.push_back(named_columns(select));
    if (rows.size() == query.limit)
      next = fmt::format("{}-{}", select.getColumn(0).getInt64(), select.getColumn(1).getInt64());
  }
  boost::json::object page;
  page["rows"] = std::move(rows);
  page["next"] = std::move(next);
  return page;
}

}  // namespace runnerwatch::store
