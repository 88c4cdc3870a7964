#include "report/report.h"
#include "web/handlers.h"
#include "web/parameters.h"
#include "web/replies.h"

namespace runnerwatch::web {
namespace {

boost::json::array outdated_versions(const Context& context) {
  boost::json::array versions;
  for (const alert::Incident* incident : context.monitor.incidents()) {
    const detect::Finding& finding = incident->finding;
    if (finding.key.kind != "runner_outdated") continue;
    const auto deadline = finding.deadline();
    versions.push_back(boost::json::object{{"version", finding.key.subject},
                                           {"scope", finding.key.scope},
                                           {"runners", finding.runners.size()},
                                           {"deadline", text_or_null(deadline ? iso_time(*deadline) : "")}});
  }
  return versions;
}

// The daemon sizes these as it goes, however many jobs they have.
boost::json::array undersized_pools(const fleet::Fleet& fleet) {
  boost::json::array rows;
  for (const fleet::Shortfall& shortfall : fleet.usual.shortfalls) {
    if (shortfall.advice.runners.empty() || shortfall.advice.p95_now <= shortfall.queue_wait) continue;
    const fleet::ScopedName& pool = shortfall.pools.front();
    rows.push_back(boost::json::object{{"scope", pool.scope}, {"name", pool.name}, {"advice", shortfall.advice.text}});
  }
  return rows;
}

}  // namespace

http::Response report_page(const http::Request& request, const Context& context) {
  const Parameters asked(request);
  constexpr std::size_t most_days = 3660;
  // Whole days are read from their sums alone.
  const Time tomorrow = report::day_of(context.now) + one_day;
  const bool is_by_days = !asked.text("days").empty();
  if (is_by_days && !asked.text("since").empty()) throw std::invalid_argument("give since or days, not both");
  const Duration span = is_by_days
                            ? static_cast<int>(asked.count("days", 1, most_days)) * one_day
                            : std::min(asked.duration("since", 7 * one_day), static_cast<int>(most_days) * one_day);
  const Time from = (is_by_days ? tomorrow : context.now) - span;

  const bool is_brief = !asked.text("brief").empty();
  // The report is about to say that these have been filled in.
  const auto is_of_the_past = [&](const fleet::JobRecord& job) {
    return !job.only_revises_cause && job.ended < context.monitor.fleet().started;
  };
  if (std::ranges::any_of(context.monitor.history().jobs, is_of_the_past)) {
    context.store_history();
  }
  report::CurrentFleet current(context.monitor.overview(context.now), from, context.keep_history);
  return from_history(context, [=, open = open_incident_lines(context), outdated = outdated_versions(context),
                                undersized = undersized_pools(context.monitor.fleet()),
                                reruns = actions::reruns_since(context.monitor.actor().memory().ledger, from),
                                is_stored = context.health.store_error.empty()](const core::Archive& archive) {
    report::Period period = archive.ledger(from, tomorrow, true);
    // Up to the same time of day, where today is not over.
    report::Period before = archive.ledger(from - span, current.now - span, false);
    for (report::Period* each : {&period, &before})
      std::ranges::copy_if(open, std::back_inserter(each->incidents),
                           [&](const report::IncidentLine& line) { return line.since < each->to; });
    boost::json::object made = report::compile(period, before, current);
    made["stored"] = is_stored;
    made["reruns"] = reruns;
    made["outdated"] = outdated;
    made["undersized"] = undersized;
    if (!is_brief) made["incidents"] = report::incident_rows(std::move(period.incidents));
    return json_reply(200, made);
  });
}

}  // namespace runnerwatch::web
