#include "core/report_query.h"
#include "report/figures.h"
#include "web/handlers.h"
#include "web/health.h"
#include "web/parameters.h"
#include "web/replies.h"

namespace runnerwatch::web {
namespace {

namespace json = boost::json;

constexpr std::int64_t most_points = 340;
constexpr std::size_t most_queues = 20;

struct Plot {
  std::vector<fleet::ScopedName> names;  // The pool's, then its queues'.
  Time from;
  Time to;
  Duration step;
};

json::array points_of(const Plot& plot, const core::Archive& archive) {
  std::map<Time, core::History::Usage> steps;
  std::map<Time, std::size_t> waiting;  // By period.
  const auto step_at = [&](Time at) -> auto& { return steps[at - at.time_since_epoch() % plot.step]; };
  for (const fleet::ScopedName& name : plot.names) {
    for (const auto& [at, usage] : archive.usage(name, plot.from, plot.to)) {
      core::History::Usage& sums = step_at(at);
      sums.most_queued = std::max(sums.most_queued, waiting[at] += usage.most_queued);
      if (name == plot.names.front()) sums += usage;
    }
  }
  // A pool that has scaled to nothing has no rows, though it was watched.
  std::map<Time, Duration> observed;
  for (const auto& [at, time] : archive.observed(plot.names.front().scope, plot.from, plot.to))
    observed[at - at.time_since_epoch() % plot.step] += time;
  json::array points;
  for (Time at = plot.from; at < plot.to; at += plot.step) {
    const core::History::Usage& sums = step_at(at);
    const Duration seen = std::max(sums.observed, observed[at]);
    const auto mean = [&](Duration time) {
      return seen > 0s ? json::value(std::floor(100 * to_seconds(time) / to_seconds(seen) + 1e-6) / 100)
                       : json::value();
    };
    points.push_back(json::object{{"at", iso_time(at)},
                                  {"busy", mean(sums.busy)},
                                  {"idle", mean(sums.idle)},
                                  {"offline", mean(sums.offline)},
                                  {"waiting", seen > 0s ? json::value(sums.most_queued) : json::value()}});
  }
  return points;
}

}  // namespace

http::Response one_pool(const http::Request& request, const Context& context) {
  const Parameters asked(request);
  const fleet::ScopedName pool{asked.text("scope"), asked.text("name")};
  if (pool.scope.empty() || pool.name.empty()) return error_reply(400, "give the pool's scope and name");
  const Duration span = std::min(asked.duration("since", one_day), context.keep_history);
  Plot plot{fleet::names_of_its_queues(context.monitor.fleet(), pool), context.now - span, context.now,
            (span / core::History::period / most_points + 1) * core::History::period};
  plot.from -= plot.from.time_since_epoch() % plot.step;
  plot.names.resize(std::min(plot.names.size(), most_queues));
  return from_history(
      context, [plot, open = core::open_incident_lines(context.monitor, context.now),
                health = health_of(context.monitor.fleet(), pool, context.now)](const core::Archive& archive) {
        auto lines = archive.incident_lines(plot.from, plot.to);
        lines.insert(lines.end(), open.begin(), open.end());
        std::erase_if(lines, [&](const report::IncidentLine& line) { return !holds(plot.names, line.pool); });
        json::object document{{"step_seconds", plot.step / 1s}, {"health", health}};
        document["points"] = points_of(plot, archive);
        document["incidents"] = report::incident_rows(std::move(lines));
        return json_reply(200, document);
      });
}

}  // namespace runnerwatch::web
