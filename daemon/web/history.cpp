#include "base/json_fields.h"
#include "report/figures.h"
#include "web/handlers.h"
#include "web/parameters.h"
#include "web/replies.h"

namespace runnerwatch::web {

namespace {

constexpr std::size_t most_words = 100;

void add_blame(boost::json::array& jobs, const fleet::Fleet& fleet) {
  for (boost::json::value& row : jobs) {
    const Duration unserved =
        row.at("started_ms").is_null() ? time_at(row, "ended_ms") - time_at(row, "queued_ms") : 0s;
    const fleet::FailedJob job{text_at(row, "cause"), {text_at(row, "scope"), text_at(row, "pool")}, unserved};
    row.as_object()["blame"] = text_or_null(job.cause.empty() ? "" : name_of(fleet::blame_for(fleet, job)));
  }
}

// As the history spells it.
std::string repo_named(const fleet::Fleet& fleet, const std::string& name) {
  const auto found = std::ranges::find_if(
      fleet.repos, [&](const auto& entry) { return equal_ignoring_case(entry.second.name, name); });
  return found == fleet.repos.end() ? name : found->second.name;
}

// Likewise, for as long as it is listed.
std::string runner_named(const fleet::Fleet& fleet, const std::string& name) {
  if (std::ranges::any_of(fleet.lists, [&](const auto& list) { return list.second.runners.contains(name); }))
    return name;
  for (const auto& [_, list] : fleet.lists) {
    for (const auto& [listed, runner] : list.runners) {
      if (equal_ignoring_case(listed, name)) return listed;
    }
  }
  return name;
}

}  // namespace

http::Response from_history(const Context& context, std::function<http::Response(const core::Archive&)> answer) {
  if (!context.history) return error_reply(404, "a dry run keeps no history");
  return {.later = [answer = std::move(answer), archive = context.history, store_error = context.health.store_error] {
    try {
      return answer(*archive);
    } catch (const std::invalid_argument& error) {
      return error_reply(400, error.what());
    } catch (const std::exception& error) {
      // On a full disk the daemon has the file alone, which SQLite would call a lock.
      if (!store_error.empty())
        return error_reply(503, "can't read the history while the state can't be stored: " + store_error +
                                    "; free some space on its disk");
      return error_reply(503, std::string("can't read the history: ") + error.what());
    }
  }};
}

http::Response history_page(const http::Request& request, const Context& context) {
  const Parameters asked(request);
  const fleet::Fleet& fleet = context.monitor.fleet();

  constexpr std::array<std::string_view, 3> tables{"jobs", "usage", "incidents"};
  const auto* table = std::ranges::find(tables, last_segment(request));
  if (table == tables.end()) return error_reply(404, "the history has jobs, usage and incidents");
  const std::string order = asked.text("order");
  if (!order.empty() && order != "newest" && order != "oldest")
    return error_reply(400, "order must be oldest or newest");
  core::HistoryQuery query{static_cast<core::HistoryQuery::Table>(table - tables.begin()),
                           context.now - asked.duration("since", one_day), asked.after(), order == "newest",
                           asked.limit()};
  const auto filter = [&](const char* name, const std::string& value) {
    if (!value.empty()) query.filters.emplace(name, value);
  };
  for (const char* name : {"conclusion", "story", "kind", "leads"}) filter(name, asked.text(name));
  filter("repo", repo_named(fleet, asked.text("repo")));
  filter("runner", runner_named(fleet, asked.text("runner")));
  const auto words = split(asked.text("q"), ' ');
  if (words.size() > most_words) return error_reply(400, fmt::format("q may have up to {} words", most_words));
  for (const std::string& word : words) filter("q", word);
  return from_history(
      context, [query, for_blaming = fleet::copy_for_blaming(fleet),
                progress = report::Progress(fleet, context.now, context.keep_history)](const core::Archive& archive) {
        boost::json::object page = archive.page(query);
        if (query.table == core::HistoryQuery::Table::jobs) add_blame(page.at("rows").as_array(), for_blaming);
        // A night in which nothing was watched must not pass for a quiet one.
        if (!query.after)
          page["gaps"] =
              report::gaps_in(archive.coverage(std::max(query.since, progress.kept_since), progress.now), progress);
        return json_reply(200, page);
      });
}

}  // namespace runnerwatch::web
