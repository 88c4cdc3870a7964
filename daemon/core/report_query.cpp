#include "core/report_query.h"

#include "base/json_line.h"
#include "text/sizing.h"

namespace runnerwatch::core {
namespace {

boost::json::array outdated_versions(const Monitor& monitor) {
  boost::json::array versions;
  for (const alert::Incident* incident : monitor.incidents()) {
    const detect::Finding& finding = incident->finding;
    if (finding.key.kind != "runner_outdated") continue;
    const auto deadline = finding.deadline();
    versions.push_back(boost::json::object{{"version", finding.key.subject},
                                           {"scope", finding.key.scope},
                                           {"runners", finding.runners.size()},
                                           {"deadline", time_or_null(deadline)}});
  }
  return versions;
}

// The daemon sizes these as it goes, however many jobs they have.
boost::json::array undersized_pools(const fleet::Fleet& fleet) {
  boost::json::array rows;
  for (const fleet::Shortfall& shortfall : fleet.usual.shortfalls) {
    if (shortfall.advice.runners.empty() || !shortfall.waits_too_long()) continue;
    const fleet::ScopedName& pool = shortfall.pools.front();
    rows.push_back(
        boost::json::object{{"scope", pool.scope}, {"name", pool.name}, {"advice", text::in_words(shortfall.advice)}});
  }
  return rows;
}

}  // namespace

std::vector<report::IncidentLine> open_incident_lines(const Monitor& monitor, Time now) {
  std::vector<report::IncidentLine> lines;
  for (const alert::Incident* incident : monitor.incidents()) {
    const alert::WordedFinding& finding = incident->finding;
    lines.push_back({incident->id,
                     finding.key.kind,
                     {finding.key.scope, finding.pool},
                     std::string(name_of(finding.severity)),
                     finding.cause,
                     finding.summary,
                     finding.since,
                     now});
  }
  return lines;
}

ReportQuery::ReportQuery(const Monitor& monitor, Time from, Duration span, Duration keep_history, bool is_stored,
                         Time now)
    : from_(from),
      span_(span),
      current_(monitor.overview(now), from, keep_history),
      open_(open_incident_lines(monitor, now)),
      of_the_present_({{"stored", is_stored},
                       {"reruns", actions::reruns_since(monitor.actor().memory().ledger, from)},
                       {"outdated", outdated_versions(monitor)},
                       {"undersized", undersized_pools(monitor.fleet())}}) {}

boost::json::object ReportQuery::answer(const Archive& archive, bool lists_incidents) const {
  // Whole days are read from their sums alone.
  report::Period period = archive.period(from_, report::day_of(current_.now) + one_day, true);
  // Up to the same time of day, where today is not over.
  report::Period before = archive.period(from_ - span_, current_.now - span_, false);
  for (report::Period* each : {&period, &before})
    std::ranges::copy_if(open_, std::back_inserter(each->incidents),
                         [&](const report::IncidentLine& line) { return line.since < each->to; });
  boost::json::object made = report::compile(period, before, current_);
  made.insert(of_the_present_.begin(), of_the_present_.end());
  if (lists_incidents) made["incidents"] = report::incident_rows(std::move(period.incidents));
  return made;
}

}  // namespace runnerwatch::core
