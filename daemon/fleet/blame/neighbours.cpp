#include "fleet/blame/neighbours.h"

#include <set>

#include "fleet/blame/verdict.h"

namespace runnerwatch::fleet {
namespace {

using judge::Outcome;

judge::Outcomes outcomes_with(const GatheredRuns& gathered, const Labels& labels, const Policy& policy) {
  judge::Outcomes outcomes;
  for (const auto* group : {&gathered.runs, &gathered.neighbours}) {
    for (const auto& [_, run] : *group) {
      for (auto [id, job] : run.jobs) {
        // A re-run repeats the jobs that it keeps, with their old times.
        if (!job.started || job.labels != labels || (job.attempt > 1 && *job.started < job.created)) continue;
        if (run.clues.contains(id)) job.cause = judge::judge(evidence_of(run, job), policy.causes).cause;
        outcomes.push_back(outcome_of(run, job, policy));
        outcomes.back().runner = run.jobs.at(id).runner_name;
      }
    }
  }
  for (Outcome& outcome : outcomes) {
    if (outcome.result != Outcome::Result::failed) continue;
    outcome.passes_before = static_cast<int>(std::ranges::count_if(outcomes, [&](const Outcome& other) {
      return other.kind == outcome.kind && other.result == Outcome::Result::passed && other.started <= outcome.started;
    }));
  }
  return outcomes;
}

// As the daemon would have seen it then, or while the job was still within its window.
std::set<Id> failures_of_pool_around(const judge::Outcomes& all, Time started, Duration window) {
  std::set<Id> ids;
  for (const Duration later : {Duration{}, window / 6, window / 2, window}) {
    judge::Outcomes seen;
    std::set<std::string_view> runners;
    for (const Outcome& each : all) {
      if (each.started < started + later - window || each.started > started + later) continue;
      seen.push_back(each);
      runners.insert(each.runner);
    }
    for (const Outcome* failure : judge::failures_of_pool(seen, runners.size())) ids.insert(failure->id);
  }
  return ids;
}

}  // namespace

std::map<Id, std::string_view> covered_by_neighbours(const GatheredRuns& gathered, const Policy& policy) {
  if (gathered.neighbours.empty()) return {};
  std::map<std::vector<std::string>, std::map<Id, const Job*>> failed;  // By labels.
  for (const auto& [_, run] : gathered.runs) {
    for (const auto& [id, job] : run.jobs) {
      if (gathered.asks_about(run, job) && job.started && job.conclusion == "failure")
        failed[job.labels.names()][id] = &job;
    }
  }
  std::map<Id, std::string_view> covered;
  for (const auto& [_, jobs] : failed) {
    const Job& latest = *jobs.rbegin()->second;
    const Thresholds& thresholds = policy.thresholds(latest.pool);
    const judge::Outcomes outcomes = outcomes_with(gathered, latest.labels, policy);
    const auto of_pool = failures_of_pool_around(outcomes, *latest.started, thresholds.failure_window);
    for (const Outcome& outcome : outcomes) {
      if (!jobs.contains(outcome.id) || outcome.result != Outcome::Result::failed) continue;
      if (of_pool.contains(outcome.id)) {
        covered[outcome.id] = "pool_failing";
      } else if (policy.tuning.failing.holds_for(judge::row_around(outcomes, outcome))) {
        covered[outcome.id] = "runner_failing";
      }
    }
  }
  return covered;
}

}  // namespace runnerwatch::fleet
