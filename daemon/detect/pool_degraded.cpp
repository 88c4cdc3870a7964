#include "detect/parts.h"

namespace runnerwatch::detect::pool_degraded {
namespace {

constexpr std::string_view kind = "pool_degraded";

Finding shortage(const fleet::Overview& overview, const fleet::ScopedName& name) {
  const fleet::PoolView& pool = overview.pools.at(name);
  Finding finding = pool_finding(overview, kind, name);
  finding.severity = Severity::critical;
  finding.details = TooFewRunners{pool.pool->ephemeral};
  finding.clues = {{.kind = Clue::Kind::registered, .count = pool.runners.size()}};
  for (const fleet::RunnerView& view : pool.runners) {
    if (view.state == fleet::RunnerState::offline)
      name_runner(finding, ref_to(view), pool.pool->shortage.short_since, {Clue::Kind::is_offline});
  }
  finding.since = pool.pool->shortage.short_since;
  return finding;
}

std::vector<Finding> find(const fleet::Overview& overview, const OpenFindings& open) {
  const fleet::Policy& policy = overview.fleet.policy;
  std::vector<Finding> findings;
  for (const auto& [name, pool] : overview.pools) {
    const fleet::PoolRule* rule = policy.rule_of(name);
    if (!rule || !pool.pool || pool.pool->shortage.short_since == never || pool.accounted_for() >= rule->min_online)
      continue;
    if (!policy.has_lasted(pool.pool->shortage.short_for, rule->detect.offline_after)) continue;
    Finding& finding = findings.emplace_back(shortage(overview, name));
    const Key loss{"heartbeat_lost", name.scope, name.name};
    const Finding* lost = last_finding(open, loss);
    // One that is no longer firing, or is about runners that are back, doesn't explain the shortage.
    if (lost && lost->confirmed_at == overview.now && (!lost->as<HeartbeatLoss>()->from_past_jobs || lost->churns()))
      finding.caused_by = loss;
  }
  return findings;
}

std::optional<Ending> end(const fleet::Overview& overview, const Finding& last) {
  const fleet::ScopedName name{last.key.scope, last.pool};
  const fleet::PoolView& pool = overview.pools.at(name);
  if (pool.accounted_for() < overview.fleet.policy.rule_of(name)->min_online) return std::nullopt;
  return Ending{Resolution::recovered};
}

}  // namespace

Detector detector() { return {.kind = kind, .needs = needs_runners, .find = find, .end = end}; }

}  // namespace runnerwatch::detect::pool_degraded
