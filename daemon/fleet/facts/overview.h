#pragma once

#include "base/enums.h"
#include "fleet/facts/visibility.h"

// One consistent view of the fleet at one moment, shared by detectors, metrics and the status.
// It points into the fleet, so it must not be kept across an observation.
namespace runnerwatch::fleet {

BOOST_DEFINE_ENUM_CLASS(RunnerState, idle, busy, offline, unknown)

// Those that GitHub is known to give.
inline constexpr std::array runner_states{RunnerState::idle, RunnerState::busy, RunnerState::offline};

struct RunnerView {
  const RunnerList* list = nullptr;
  const Runner* runner = nullptr;
  const Job* job = nullptr;  // The one that it was last seen running, if that has not been seen to end.
  RunnerState state = RunnerState::offline;
};

struct LeaverView {
  const RunnerList* list = nullptr;
  std::string_view name;
  const Leaver* leaver = nullptr;
};

struct PoolView {
  const Pool* pool = nullptr;
  std::vector<RunnerView> runners;  // Those that are in service.
  std::vector<RunnerView> drained;
  std::vector<const Job*> jobs;  // Running, or ended within `failure_window`.

  // Those that left unannounced, and that no new runner has replaced.
  std::vector<LeaverView> leavers;

  std::size_t count(RunnerState state) const;
  std::size_t online() const { return count(RunnerState::idle) + count(RunnerState::busy); }
  // Towards `min_online`.
  std::size_t accounted_for() const { return online() + drained.size(); }
};

struct QueueView {
  std::string pool;
  std::vector<const Job*> jobs;  // Longest wait first.
  std::size_t length = 0;        // With those that were only counted.

  Duration oldest_wait() const { return jobs.front()->confirmed_wait(); }
};

// The jobs for GitHub's own runners.
struct HostedView {
  std::vector<const Job*> waiting;
  Time last_start = long_ago;
};

struct Overview {
  Overview(const Fleet& whole_fleet, Time moment, const Lateness& lateness = on_time);

  const Fleet& fleet;
  Time now;
  std::map<ScopedName, PoolView> pools;
  std::map<ScopedName, QueueView> queues;     // By `runs_on`; none is empty.
  std::map<std::string, std::size_t> ghosts;  // By scope: jobs that are listed as queued, and never will run.
  HostedView hosted;
  Visibility visibility;

  // In the order of their pools.
  std::vector<const RunnerView*> runners_with(const Labels& labels) const;

 private:
  mutable std::map<std::string_view, std::vector<const RunnerView*>> by_label_;  // Made at first use.
};

// The offline runners that will be an incident if they stay as they are.
std::size_t missing_runners(const Overview& overview, const ScopedName& name, const PoolView& pool);
// None is online, and that isn't just an autoscaler at rest.
bool lacks_runners(const Overview& overview);

}  // namespace runnerwatch::fleet
