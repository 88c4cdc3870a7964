#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "fleet/fleet.h"
#include "fleet/sources.h"

// One consistent view of the fleet at one moment, shared by detectors, metrics and the status.
// It points into the fleet, so it must not be kept across an observation.
namespace runnerwatch::fleet {

enum class RunnerState { idle, busy, offline, unknown };

// Those that GitHub is known to give.
inline constexpr std::array runner_states{RunnerState::idle, RunnerState::busy, RunnerState::offline};

std::string_view name_of(RunnerState state);

struct RunnerView {
  const RunnerList* list = nullptr;
  const Runner* runner = nullptr;
  const Job* job = nullptr;  // The one that it was last seen running, if that has not been seen to end.
  RunnerState state = RunnerState::offline;
};

struct PoolView {
  const Pool* pool = nullptr;
  std::vector<RunnerView> runners;
  std::vector<const Job*> jobs;  // Running, or ended within `failure_window`.

  std::size_t count(RunnerState state) const;
  std::size_t online() const { return count(RunnerState::idle) + count(RunnerState::busy); }
};

struct QueueView {
  std::string pool;
  std::vector<const Job*> jobs;  // Longest wait first.

  Duration oldest_wait() const { return jobs.front()->confirmed_wait(); }
};

struct Survey {
  Survey(const Fleet& whole_fleet, Time moment);

  const Fleet& fleet;
  Time now;
  std::map<ScopedName, PoolView> pools;
  std::map<ScopedName, QueueView> queues;     // By `runs_on`; none is empty.
  std::map<std::string, std::size_t> ghosts;  // By scope: jobs that are listed as queued, and never will run.
  std::vector<Source> sources;

  // Whether the last reads of its runners and of its jobs succeeded, and neither waits for budget.
  bool can_see(const std::string& scope) const;
  // Whether the lists that hold the scope's runners, or its jobs, can be read at present.
  bool sees_runners(const std::string& scope) const;
  bool sees_jobs(const std::string& scope) const;
  // Whether, beyond that, no failing read can hide how a recent job went, there or in these repositories.
  bool sees_outcomes(const std::string& scope, const std::vector<std::string>& repos) const;
  // Whether no job of the scope can be running unseen, as far as the token reaches.
  bool sees_every_job(const std::string& scope) const;
};

}  // namespace runnerwatch::fleet
