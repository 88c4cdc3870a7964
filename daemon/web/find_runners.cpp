#include <boost/algorithm/hex.hpp>

#include "detect/parts.h"
#include "web/handlers.h"
#include "web/health.h"
#include "web/parameters.h"
#include "web/replies.h"

namespace runnerwatch::web {
namespace {

using fleet::RunnerState;
using fleet::RunnerView;

// A longer page is a script's, which must not spend the budget.
constexpr std::ptrdiff_t most_rows_of_a_view = 25;

// Null once the runner has been seen idle since the job was last read.
const fleet::Job* present_job(const RunnerView& view) {
  const bool has_ended = view.job && view.runner->online && view.runner->work.last_idle > view.job->seen_at;
  return has_ended ? nullptr : view.job;
}

// As far as the readings show.
Time state_began(const RunnerView& view) {
  const fleet::Runner& runner = *view.runner;
  Time since = never;
  if (view.state == RunnerState::offline) since = runner.presence.offline_since;
  if (view.state == RunnerState::idle) since = runner.work.idle_since;
  if (view.state == RunnerState::busy) since = present_job(view) ? *view.job->started : runner.work.busy_since;
  return since == never ? runner.seen_at : since;
}

boost::json::object runner_json(const fleet::Fleet& fleet, const RunnerView& view, bool is_named) {
  const fleet::Runner& runner = *view.runner;
  const fleet::Job* job = present_job(view);
  return {{"name", runner.name},
          {"id", runner.id},
          {"scope", view.list->scope},
          {"list", view.list->owner},
          {"pool", runner.pool},
          {"pool_title", fleet::title_of(fleet, {view.list->scope, runner.pool})},
          {"state", name_of(view.state)},
          {"since", iso_time(state_began(view))},
          {"version", text_or_null(runner.version ? runner.version->text() : "")},
          {"ephemeral", runner.ephemeral},
          {"drained", drain_json(runner.name, fleet.drain_of(runner.name, view.list->owner))},
          {"labels", boost::json::array(runner.offered.names().begin(), runner.offered.names().end())},
          {"seen_at", iso_time(view.list->health.read_at())},
          {"read_error", text_or_null(view.list->health.failure ? view.list->health.failure->message : "")},
          {"health", health_of(fleet, view, is_named)},
          {"job", job ? boost::json::value(alert::to_json(detect::ref_to(fleet, *job))) : boost::json::value()},
          {"job_seen_at", text_or_null(job ? iso_time(job->seen_at) : "")}};
}

std::vector<const RunnerView*> all_of(const fleet::PoolView& pool) {
  auto views = list_of(pool.runners, [](const RunnerView& view) { return &view; });
  for (const RunnerView& view : pool.drained) views.push_back(&view);
  return views;
}

// A name is unique within one list.
using Place = std::pair<std::string_view, std::string_view>;

Place place_of(const RunnerView* view) { return {view->runner->name, view->list->owner}; }

// In hexadecimal, so that it reads the same whether or not a client encodes it.
std::string cursor_after(const RunnerView& view) {
  return boost::algorithm::hex_lower(view.list->owner + " " + view.runner->name);
}

void drop_up_to(const std::string& cursor, std::vector<const RunnerView*>& found) try {
  const std::string text = boost::algorithm::unhex(cursor);
  const Place last{std::string_view(text).substr(text.find(' ') + 1), std::string_view(text).substr(0, text.find(' '))};
  std::erase_if(found, [&](const RunnerView* view) { return place_of(view) <= last; });
} catch (const boost::algorithm::hex_decode_error&) {
  throw std::invalid_argument("after must be the previous page's next");
}

bool is_as_asked(const RunnerView& view, const std::string& name, const std::string& state,
                 const std::optional<fleet::Version>& version) {
  return (name.empty() || equal_ignoring_case(view.runner->name, name)) &&
         (state.empty() || name_of(view.state) == state) && (!version || view.runner->version == version);
}

}  // namespace

http::Response find_runners(const http::Request& request, const Context& context) {
  const Parameters asked(request);
  const TextFilter wanted(asked.text("q"));
  const std::string name = asked.text("name");
  const fleet::ScopedName only{asked.text("scope"), asked.text("pool")};
  const std::string state = asked.text("state");
  if (!holds(std::array{"", "idle", "busy", "offline", "unknown"}, state))
    return error_reply(400, "state must be idle, busy, offline or unknown");
  const auto version = fleet::parse_version(asked.text("version"));
  if (!version && !asked.text("version").empty()) return error_reply(400, "version must be one such as 2.317.0");
  const fleet::Overview overview = context.monitor.overview(context.now);

  std::vector<const RunnerView*> found;
  for (const auto& [pool, views] : overview.pools) {
    if ((!only.scope.empty() && pool.scope != only.scope) || (!only.name.empty() && pool.name != only.name)) continue;
    const bool takes_all = wanted.is_in({pool.name, fleet::title_of(overview.fleet, pool)});
    for (const RunnerView* each : all_of(views)) {
      const RunnerView& view = *each;
      if (!is_as_asked(view, name, state, version)) continue;
      if (takes_all || wanted.is_in({view.runner->name, view.list->owner}) ||
          (view.job && wanted.is_in({overview.fleet.repo_of(*view.job).name, view.job->url})))
        found.push_back(&view);
    }
  }
  boost::json::object page{{"total", found.size()}, {"next", nullptr}};
  drop_up_to(asked.text("after"), found);

  const auto end = found.begin() + static_cast<std::ptrdiff_t>(std::min(asked.limit(), found.size()));
  std::ranges::partial_sort(found, end, {}, place_of);
  if (end != found.end()) page["next"] = cursor_after(*end[-1]);
  boost::json::array& runners = page["runners"].emplace_array();
  for (const RunnerView* view : std::span(found.begin(), end)) {
    runners.push_back(runner_json(overview.fleet, *view, !name.empty()));
    if (view->job && end - found.begin() <= most_rows_of_a_view)
      context.monitor.inquiries().look_at(overview.fleet.runs.at(view->job->run), context.now);
  }
  const std::size_t rows = runners.size();
  return page_reply(std::move(page), rows);
}

}  // namespace runnerwatch::web
