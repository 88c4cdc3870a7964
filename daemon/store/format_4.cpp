#include <boost/json/serialize.hpp>

#include "store/rows.h"
#include "store/schema.h"

namespace runnerwatch::store {
namespace {

namespace json = boost::json;

// Format 3 had what a receiver was told of a story's causes as phrases, such as "blow ID down" or
// "queue_starved all_busy  as a symptom".
void type_what_was_told(json::object& last) {
  json::object& thread = last.at("thread").as_object();
  json::array causes;
  json::array machine_causes;
  json::array hit_pools;
  for (const json::value& phrase : json::array(thread.at("causes").as_array())) {
    std::vector<std::string> words = split(phrase.as_string(), ' ');
    words.resize(4);
    if (words[0] == "several") {
      thread["has_spread"] = true;
    } else if (words[0] == "dead") {
      thread["dead_pool"] = "one";
    } else if (words[0] == "machine") {
      machine_causes.push_back(json::array{words[1], ""});
    } else if (words[0] == "blow") {
      hit_pools.push_back(json::object{{"incident", words[1]}, {"is_dead", words[2] == "down"}});
    } else {
      const auto deadline = parse_iso_time(words[2]);
      causes.push_back(
          json::object{{"kind", words[0]},
                       {"sort", words[1]},
                       {"deadline", deadline ? json::value(deadline->time_since_epoch().count()) : json::value()},
                       {"is_symptom", phrase.as_string().ends_with("as a symptom")}});
    }
  }
  thread["causes"] = std::move(causes);
  thread["machine_causes"] = std::move(machine_causes);
  thread["hit_pools"] = std::move(hit_pools);
  thread["eased_to"] = last.at("severity");
  thread["runners"] = last.at("runners");
  thread["lead"] = json::value(thread.at("key"));
  thread["totals"] = json::value(thread.at("toll"));
}

}  // namespace

void rewrite_for_format_4(SQLite::Database& database) {
  rewrite_stored_rows(database, "told", [](json::value& last) { type_what_was_told(last.as_object()); });
  std::map<std::string, json::value, std::less<>> ids;
  each_stored_row(database, "repos",
                  [&](auto, auto& id, auto& repo) { ids[std::string(repo.at("name").as_string())] = id; });
  rewrite_stored_rows(database, "incidents", [&](json::value& incident) {
    for (json::value& job : incident.at("finding").at("jobs").as_array()) {
      const json::value* repo = job.as_object().if_contains("repo");
      if (const auto id = repo ? ids.find(std::string_view(repo->as_string())) : ids.end(); id != ids.end())
        job.as_object()["repo_id"] = id->second;
    }
  });
}

}  // namespace runnerwatch::store
