#include "detect/unwell.h"

namespace runnerwatch::detect::pool_slow {
namespace {

constexpr std::string_view kind = "pool_slow";

std::vector<Finding> find(const fleet::Overview& overview, const OpenFindings& open) {
  std::vector<Finding> findings;
  for (const auto& [name, _] : overview.pools) {
    const MaybeFault& fault = overview.fleet.comparison.of_pool(name).slow;
    const Finding* last = fault ? last_finding(open, {std::string(kind), name.scope, name.name}) : nullptr;
    if (!is_to_be_told(fault, last, overview.now)) continue;
    findings.emplace_back(finding_of_pool(overview, kind, name, *fault, last)).clues = {
        {.kind = Clue::Kind::slow_jobs,
         .count = fault->own.bad,
         .total = fault->own.jobs,
         .spread = {fault->kinds.bad, fault->runs, fault->repos},
         .pace = fault->pace},
        about_latest(overview.fleet, *fault,
                     {.kind = Clue::Kind::slow_job, .length = fault->length, .usual = fault->usual_length})};
  }
  return findings;
}

std::optional<Ending> end(const fleet::Overview& overview, const Finding& last) {
  // By then its own jobs are becoming the past that it is measured by.
  if (overview.now - last.since > compare::Results::kept_for - 2 * one_day) return Ending{Resolution::window_passed};
  return ending_of_pool(overview.fleet.comparison.of_pool({last.key.scope, last.pool}).slow, last);
}

}  // namespace

Detector detector() {
  return {.kind = kind, .needs = needs_jobs, .find = find, .end = end, .reminders = Reminders::weekly};
}

}  // namespace runnerwatch::detect::pool_slow
