#include "detect/detector.h"
#include "detect/parts.h"

// A drained runner raises nothing, so it could be forgotten.
namespace runnerwatch::detect::out_of_service {
namespace {

constexpr std::string_view kind = "out_of_service";
constexpr Duration forgotten_after = 7 * one_day;

std::vector<Finding> find(const fleet::Overview& overview, const OpenFindings& /*open*/) {
  std::map<std::string, Finding> by_scope;
  for (const auto& [name, pool] : overview.pools) {
    for (const fleet::RunnerView& view : pool.drained) {
      const fleet::OutOfService& drain = *overview.fleet.drain_of(view.runner->name);
      if (drain.since > overview.now - forgotten_after) continue;
      Finding& finding = by_scope
                             .try_emplace(name.scope, Finding{.key = {std::string(kind), name.scope},
                                                              .since = never,
                                                              .confirmed_at = overview.now})
                             .first->second;
      name_runner(finding, ref_to(view), drain.since,
                  {.kind = Clue::Kind::was_drained, .names = {drain.by, drain.reason}, .at = drain.since});
      if (!holds(finding.pools, name.name)) finding.pools.push_back(name.name);
    }
  }
  return list_of(by_scope, [](auto& entry) { return std::move(entry.second); });
}

std::optional<Ending> end(const fleet::Overview& overview, const Finding& last) {
  return Ending{still_registered(overview, last).empty() ? Resolution::runners_removed : Resolution::recovered};
}

}  // namespace

Detector detector() {
  return {.kind = kind, .needs = needs_runners, .find = find, .end = end, .reminders = Reminders::weekly};
}

}  // namespace runnerwatch::detect::out_of_service
