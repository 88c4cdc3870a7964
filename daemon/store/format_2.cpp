#include <boost/json/serialize.hpp>

#include "store/mirror.h"
#include "store/rows.h"
#include "store/schema.h"

namespace runnerwatch::store {
namespace {

namespace json = boost::json;

std::string text_in(const json::value& text) { return std::string(text.as_string()); }

struct References {
  std::map<std::int64_t, json::object> jobs;
  std::multimap<std::string, json::object> runners;
};

void read_jobs(SQLite::Database& database, References& known) {
  std::map<std::int64_t, json::value> repos;
  each_stored_row(database, "repos", [&](auto, auto& key, auto& repo) { repos[key.as_int64()] = repo.at("name"); });
  SQLite::Statement fill(database,
                         "UPDATE past_jobs SET runner = nullif(?2 ->> 'runner_name', ''), name = ?2 ->> 'name', "
                         "workflow = ?2 ->> 'workflow', run = ?2 ->> 'run', attempt = ?2 ->> 'attempt', "
                         "url = ?2 ->> 'url' WHERE id = ?1");
  each_stored_row(database, "runs", [&](auto, auto&, const json::value& run) {
    for (const json::value& entry : run.at("jobs").as_array()) {
      const json::value& job = entry.at(1);
      known.jobs[job.at("id").as_int64()] = {
          {"id", job.at("id")},     {"run", job.at("run")}, {"repo", repos.at(run.at("repo").as_int64())},
          {"name", job.at("name")}, {"url", job.at("url")}, {"runner", job.at("runner_name")}};
      execute(fill, job.at("id").as_int64(), json::serialize(job));
    }
  });
}

void read_runners(SQLite::Database& database, References& known) {
  each_stored_row(database, "runners", [&](auto, const json::value& key, const json::value& runner) {
    known.runners.emplace(text_in(key.at(1)), json::object{{"id", runner.at("id")}, {"list", key.at(0)}});
    for (const json::value& failure : runner.at("failures").as_array())
      known.jobs.try_emplace(failure.at("id").as_int64(), failure.as_object()).first->second["runner"] = key.at(1);
  });
}

json::array runners_of(json::object& finding, bool ephemeral, const References& known) {
  const std::string owner = fleet::owner_of(text_in(finding["key"].at("scope")));
  json::array runners;
  for (const json::value& name : finding["runners"].as_array()) {
    json::object runner;
    for (auto [each, end] = known.runners.equal_range(text_in(name)); each != end; ++each) {
      if (fleet::owner_of(text_in(each->second.at("list"))) == owner) runner = each->second;
    }
    runner.insert({{"name", name}, {"ephemeral", ephemeral}});
    runners.emplace_back(std::move(runner));
  }
  return runners;
}

json::array jobs_of(json::object& finding, const References& known) {
  json::array jobs;
  std::set<std::string> repos;
  for (const json::value& id : finding["job_ids"].as_array()) {
    const json::object* job = find_in(known.jobs, id.as_int64());
    jobs.emplace_back(job ? *job : json::object{{"id", id}});
    if (job) repos.insert(text_in(job->at("repo")));
  }
  for (const json::value& repo : finding["repos"].as_array()) {
    if (!repos.contains(text_in(repo))) jobs.emplace(jobs.begin(), json::object{{"repo", repo}});
  }
  return jobs;
}

std::pair<int, json::object> details_of(json::object& old) {
  const std::string kind = text_in(old["key"].at("kind"));
  if (kind == "heartbeat_lost")
    return {1, {{"from_past_jobs", old["from_past_jobs"] == true}, {"pool_is_down", old["pool_is_down"] == true}}};
  if (kind == "pool_degraded") return {2, {{"autoscaled", old["runners_churn"] == true}}};
  if (kind == "queue_starved") return {3, {{"waiting", old["job_ids"].as_array().size()}}};
  if (kind == "runner_outdated")
    return {4, {{"version", old.at("version")}, {"latest", old.at("latest_version")}, {"cutoff", old.at("deadline")}}};
  if (kind == "credential_expiring") return {5, {{"at", old.at("deadline")}}};
  return {};
}

void rewrite_findings(SQLite::Database& database, const std::string& table, std::string_view path,
                      const References& known) {
  rewrite_stored_rows(database, table, [&](json::value& body) {
    json::object& finding = body.at_pointer(path).as_object();
    auto [sort, details] = details_of(finding);
    json::array jobs = jobs_of(finding, known);
    // For the kinds with other details, the flag didn't mean that.
    json::array runners = runners_of(finding, sort <= 2 && finding["runners_churn"] == true, known);
    finding["jobs"] = std::move(jobs);
    finding["runners"] = std::move(runners);
    finding["details"] = json::array{sort, std::move(details)};
  });
}

}  // namespace

void rewrite_for_format_2(SQLite::Database& database) {
  References known;
  read_jobs(database, known);
  read_runners(database, known);
  rewrite_findings(database, "incidents", "/finding", known);
  rewrite_findings(database, "outbox", "/delivery/incident/finding", known);
}

void rewrite_stored_rows(SQLite::Database& database, const std::string& table,
                         const std::function<void(json::value& body)>& change) {
  SQLite::Statement update(database, "UPDATE " + table + " SET body = ? WHERE id = ?");
  std::map<std::int64_t, std::string> bodies;
  each_stored_row(database, table, [&](std::int64_t id, const json::value&, json::value& body) {
    change(body);
    bodies[id] = json::serialize(body);
  });
  for (const auto& [id, body] : bodies) execute(update, body, id);
}

void each_stored_row(SQLite::Database& database, const std::string& table, const RowVisitor& visit) {
  for (SQLite::Statement rows(database, "SELECT id, key, body FROM " + table); rows.executeStep();) {
    try {
      json::value body = parse_stored(rows.getColumn(2));
      visit(rows.getColumn(0).getInt64(), parse_stored(rows.getColumn(1)), body);
    } catch (const SQLite::Exception&) {
      throw;
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    }
  }
}

}  // namespace runnerwatch::store
