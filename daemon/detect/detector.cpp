#include "detect/detector.h"

#include "detect/parts.h"

namespace runnerwatch::detect {
namespace {

fleet::Visibility::Place place_of(const Finding& finding) {
  fleet::Visibility::Place place{finding.key.scope};
  for (const RunnerRef& runner : finding.runners) place.lists.insert(runner.list);
  for (const JobRef& job : finding.jobs) place.repos.insert(job.repo_id);
  return place;
}

}  // namespace

// Each is in the file of its name.
// clang-format off
namespace monitor_blind { Detector detector(); }
namespace monitor_late { Detector detector(); }
namespace heartbeat_lost { Detector detector(); }
namespace never_online { Detector detector(); }
namespace pool_degraded { Detector detector(); }
namespace github_degraded { Detector detector(); }
namespace runner_outdated { Detector detector(); }
namespace runner_stuck { Detector detector(); }
namespace runner_failing { Detector detector(); }
namespace runner_slow { Detector detector(); }
namespace pool_slow { Detector detector(); }
namespace queue_starved { Detector detector(); }
namespace runner_flapping { Detector detector(); }
namespace pool_failing { Detector detector(); }
namespace pool_undersized { Detector detector(); }
namespace credential_expiring { Detector detector(); }
namespace out_of_service { Detector detector(); }
// clang-format on

// A kind comes after those that it may be caused by.
std::span<const Detector> detectors() {
  static const std::array table{
      monitor_blind::detector(),       monitor_late::detector(),   heartbeat_lost::detector(),
      never_online::detector(),        pool_degraded::detector(),  github_degraded::detector(),
      runner_outdated::detector(),     runner_stuck::detector(),   runner_failing::detector(),
      runner_slow::detector(),         pool_slow::detector(),      queue_starved::detector(),
      runner_flapping::detector(),     pool_failing::detector(),   pool_undersized::detector(),
      credential_expiring::detector(), out_of_service::detector(),
  };
  return table;
}

std::vector<Finding> findings_of(const Detector& detector, const fleet::Overview& overview, const OpenFindings& open) {
  std::vector<Finding> findings = detector.find(overview, open);
  std::erase_if(findings, [&](const Finding& finding) {
    const fleet::Policy& policy = overview.fleet.policy;
    if (!policy.thresholds({finding.key.scope, finding.pool}).raises(detector.kind)) return true;
    const auto place = place_of(finding);
    const auto is_seen = [&](fleet::Source source) { return overview.visibility.shows_faults(source, place); };
    // Where there will be no second reading, nothing that was read is stale.
    return policy.can_wait() && !std::ranges::all_of(detector.needs(finding).always, is_seen);
  });
  for (Finding& finding : findings) add_host_causes(finding, overview.fleet.host_evidence);
  return findings;
}

bool can_see_its_end(const Detector& detector, const fleet::Overview& overview, const Finding& last) {
  const auto place = place_of(last);
  const auto is_seen = [&](fleet::Source source) { return overview.visibility.rules_out_faults(source, place); };
  const Needs needs = detector.needs(last);
  return std::ranges::all_of(needs.always, is_seen) && std::ranges::all_of(needs.to_end, is_seen);
}

std::string kind_names() {
  const auto kinds = list_of(detectors(), [](const Detector& detector) { return std::string(detector.kind); });
  return name_some(kinds, kinds.size());
}

std::vector<std::string> causes_of_incidents() {
  std::vector<std::string> causes{
      "all_busy",        "all_drained",  "all_offline",     "group_denied", "no_matching_runner",
      "not_dispatching", "not_scaling",  "version_blocked", "unknown",      "jobs_not_starting",
      "status_page",     "unauthorized", "refused",         "unreachable",  "rate_limited",
      "server_error",    "bad_reply",    "slow_replies",    "too_large"};
  for (const HostCause cause : values_of<HostCause>()) causes.emplace_back(name_of(cause));
  return causes;
}

const Finding* last_finding(const OpenFindings& open, const Key& key) {
  const auto found = open.find(key);
  return found == open.end() ? nullptr : found->second;
}

const Detector* detector_of(std::string_view kind) {
  const auto found = std::ranges::find(detectors(), kind, &Detector::kind);
  return found == detectors().end() ? nullptr : &*found;
}

std::size_t rank_of(std::string_view kind) {
  return std::ranges::find(detectors(), kind, &Detector::kind) - detectors().begin();
}

std::optional<Ending> ending_if_unwatched(const fleet::Fleet& fleet, const Finding& last) {
  using enum Ending::Why;
  const auto unwatched = [](Ending::Why why) { return Ending{Resolution::unwatched, why}; };
  const auto& [kind, scope, _] = last.key;
  const fleet::ScopedName pool{scope, last.pool};
  const fleet::Thresholds& thresholds = fleet.policy.thresholds(pool);
  if (kind == "credential_expiring" && !fleet.credentials.contains(last.key.subject))
    return unwatched(credential_unused);
  // The organisation of a watched repository has runners, but no jobs and no sight of its own.
  const bool is_of_runners = !last.is_of_a_queue() && !kind.starts_with("monitor_");
  if (!last.is_githubs_outage() && !(is_of_runners ? fleet.knows_scope(scope) : fleet.scopes.contains(scope)))
    return unwatched(scope_unwatched);
  if (!detector_of(kind) || !thresholds.raises(kind)) return unwatched(kind_disabled);
  if (last.is_of_a_queue() && thresholds.ignores(fleet::Labels::parse(last.runs_on())))
    return unwatched(labels_ignored);
  const fleet::PoolRule* rule = fleet.policy.rule_of(pool);
  if (kind == "pool_degraded" && (!rule || rule->min_online == 0)) return unwatched(no_min_online);
  const auto is_drained = [&](const RunnerRef& runner) { return fleet.drain_of(runner.name, runner.list) != nullptr; };
  if (kind != "out_of_service" && !last.is_of_a_queue() && !last.runners.empty() &&
      std::ranges::all_of(last.runners, is_drained))
    return unwatched(out_of_service);
  if (last.churns() || last.pool.empty() || last.runners.empty() || fleet.pools.contains(pool)) return std::nullopt;
  for (const auto& [owner, list] : fleet.lists) {
    if (const fleet::Runner* runner = find_in(list.runners, last.runners.front().name); runner && list.scope == scope)
      return Ending{Resolution::unwatched, other_pool, {fleet::title_of(fleet, {scope, runner->pool})}};
  }
  return std::nullopt;
}

}  // namespace runnerwatch::detect
