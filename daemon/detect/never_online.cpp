#include "detect/parts.h"

namespace runnerwatch::detect::never_online {
namespace {

constexpr std::string_view kind = "never_online";

bool never_came(const fleet::Policy& policy, const fleet::RunnerView& view, const Finding* open) {
  const fleet::Runner& runner = *view.runner;
  // One that is offline with a job in hand has lost its heartbeat.
  if (runner.ephemeral || runner.presence.ever_online || !runner.offline() || runner.presence.off_duty || view.job)
    return false;
  const fleet::Thresholds& thresholds = policy.thresholds({view.list->scope, runner.pool});
  if (!thresholds.raises(kind)) return false;
  // It may be a slow machine of an autoscaler that has only begun to show itself.
  const fleet::Turnover* turnover = find_in(view.list->turnovers, fleet::shared_labels(runner).joined());
  const int patience = turnover && turnover->single_uses > 0 && !(open && open->names(runner.name)) ? 3 : 1;
  return policy.has_lasted(runner.presence.offline_for, patience * thresholds.offline_after);
}

Finding absence(const fleet::Overview& overview, const std::string& scope,
                const std::vector<const fleet::RunnerView*>& absent) {
  Finding finding{.key = {std::string(kind), scope}, .since = never, .runners_owner = absent.front()->list->owner};
  std::vector<std::string> pools;
  for (const fleet::RunnerView* view : absent) {
    RunnerRef runner = ref_to(*view);
    runner.lost =
        fleet::window_of_offline_runner(overview.fleet.policy, {scope, view->runner->pool}, *view->runner, nullptr);
    finding.add(std::move(runner));
    pools.push_back(view->runner->pool);
    finding.since = std::min(finding.since, view->runner->first_seen);
    finding.confirmed_at = std::max(finding.confirmed_at, view->runner->seen_at);
  }
  sort_unique(pools);
  finding.clues = {{.kind = Clue::Kind::in_pools, .names = titles_of(overview.fleet, scope, pools)}};
  finding.pools = std::move(pools);
  return finding;
}

std::vector<Finding> find(const fleet::Overview& overview, const OpenFindings& open) {
  std::map<std::string, std::vector<const fleet::RunnerView*>> by_scope;
  for (const auto& [key, pool] : overview.pools) {
    const Finding* lost = last_finding(open, {"heartbeat_lost", key.scope, key.name});
    const Finding* last = last_finding(open, {std::string(kind), key.scope});
    for (const fleet::RunnerView& view : pool.runners) {
      if (lost && lost->names(view.runner->name)) continue;
      if (never_came(overview.fleet.policy, view, last)) by_scope[key.scope].push_back(&view);
    }
  }
  return list_of(by_scope, [&](const auto& scope) { return absence(overview, scope.first, scope.second); });
}

std::optional<Ending> end(const fleet::Overview& overview, const Finding& last) {
  // In off hours, or under another incident, they have still not come.
  const auto absent = [](const fleet::RunnerView* view) {
    return !view->runner->presence.ever_online && !view->runner->ephemeral;
  };
  if (std::ranges::any_of(still_registered(overview, last), absent)) return std::nullopt;
  return ending_for_offline_runners(overview, last);
}

}  // namespace

Detector detector() {
  return {.kind = kind, .needs = needs_runners, .find = find, .end = end, .reminders = Reminders::none};
}

}  // namespace runnerwatch::detect::never_online
