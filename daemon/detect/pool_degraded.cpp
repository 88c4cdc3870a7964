#include <fmt/format.h>

#include "base/text.h"
#include "detect/describe.h"
#include "detect/detector.h"

namespace runnerwatch::detect {
namespace {

constexpr std::string_view kind = "pool_degraded";

Finding describe_shortage(const fleet::Survey& survey, const fleet::ScopedName& name, const fleet::PoolRule& rule) {
  const fleet::PoolView& pool = survey.pools.at(name);
  Finding finding = pool_finding(survey, kind, name, "too few runners");
  finding.severity = Severity::critical;
  finding.details = TooFewRunners{pool.pool->ephemeral};
  for (const fleet::RunnerView& view : pool.runners) {
    if (view.state == fleet::RunnerState::offline) name_runner(finding, ref_to(view), survey.now, "is offline");
  }
  finding.since = pool.pool->shortage.short_since;
  finding.summary = fmt::format("{} online in {}, which needs {}", count_of(pool.online(), "runner is", "runners are"),
                                pool_in_words(finding), rule.min_online);
  finding.impact = pool.online() == 0 ? "Its jobs can't start."
                                      : "Its jobs will wait longer, and there is less to spare if another fails.";
  finding.evidence.insert(finding.evidence.begin(),
                          fmt::format("{} registered.", count_of(pool.runners.size(), "runner is", "runners are")));
  std::string_view remedy = pool.runners.size() < rule.min_online ? "Register more runners, or find what removed them"
                                                                  : "Bring the offline runners back";
  if (pool.pool->ephemeral) remedy = "Check the autoscaler: its minimum, its log, and the quota and capacity behind it";
  finding.advice = fmt::format("{}. If the pool is meant to be smaller, lower its min_online.", remedy);
  return finding;
}

std::vector<Finding> find(const fleet::Survey& survey, const OpenFindings& open) {
  const fleet::Policy& policy = survey.fleet.policy;
  std::vector<Finding> findings;
  for (const auto& [name, pool] : survey.pools) {
    const fleet::PoolRule* rule = policy.rule_of(name);
    if (!rule || !pool.pool || pool.pool->shortage.short_since == never || pool.online() >= rule->min_online) continue;
    if (!policy.has_lasted(pool.pool->shortage.short_for, rule->detect.offline_after)) continue;
    Finding& finding = findings.emplace_back(describe_shortage(survey, name, *rule));
    const Key loss{"heartbeat_lost", name.scope, name.name};
    const Finding* lost = last_finding(open, loss);
    // One that is no longer firing, or is about runners that are back, doesn't explain the shortage.
    if (lost && lost->confirmed_at == survey.now && (!lost->as<HeartbeatLoss>()->from_past_jobs || lost->churns()))
      finding.caused_by = loss;
  }
  return findings;
}

std::optional<Ending> end(const fleet::Survey& survey, const Finding& last) {
  const fleet::ScopedName name{last.key.scope, last.pool};
  const fleet::PoolView& pool = survey.pools.at(name);
  if (pool.online() < survey.fleet.policy.rule_of(name)->min_online) return std::nullopt;
  return Ending{
      Resolution::recovered,
      fmt::format("{} online in {} again.", count_of(pool.online(), "runner is", "runners are"), pool_in_words(last))};
}

Needs needs(const Finding& /*finding*/) { return {.always = {fleet::Source::runners}}; }

}  // namespace

Detector pool_degraded() {
  return {.kind = kind, .trouble = "too few runners", .needs = needs, .find = find, .end = end};
}

}  // namespace runnerwatch::detect
