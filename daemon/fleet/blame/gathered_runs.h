#pragma once

#include "fleet/facts/run.h"

namespace runnerwatch::fleet {

// What keeps a run, or a job of it, pending.
struct Hold {
  std::string group;  // Empty where GitHub doesn't tell. The run is then a guess.
  Id run = 0;         // That has the group, if it is known.
  std::string name;   // Of that run, or of its job.
  std::size_t others_ahead = 0;
};

// What has been gathered to explain a job, a run or a pull request. Its runs can be far older than the fleet's.
struct GatheredRuns {
  std::map<Id, Run> runs;        // With the jobs of all their attempts.
  int attempt = 0;               // If only one is asked about.
  Id job = 0;                    // Likewise.
  std::map<Id, Run> neighbours;  // Others of about that time, also in other repositories.
  std::optional<Version> latest_version;
  std::map<Id, Hold> holds;           // By run.
  std::size_t replaced_failures = 0;  // Runs of the commit that failed, and are left out for a later one.

  bool asks_about(const Run& run, const Job& each) const {
    return job != 0 ? each.id == job : each.attempt == (attempt != 0 ? attempt : last_attempt_of(run));
  }
  // A re-run's jobs can be seen before the run is, or after it.
  static int last_attempt_of(const Run& run) {
    return run.jobs.empty() ? run.attempt : run.jobs.rbegin()->second.attempt;
  }

  // A job that asked for the same labels and got a runner, or null.
  const Job* precedent_for(const Job& waiting) const {
    for (const auto* group : {&runs, &neighbours}) {
      for (const auto& [_, run] : *group) {
        for (const auto& [id, other] : run.jobs) {
          if (other.started && other.labels == waiting.labels) return &other;
        }
      }
    }
    return nullptr;
  }
};

}  // namespace runnerwatch::fleet
