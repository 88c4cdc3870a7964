#pragma once

#include "detect/detector.h"

// Parts that several detectors put into their findings.
namespace runnerwatch::detect {

using Runners = std::vector<const fleet::RunnerView*>;

inline bool is_offline(const fleet::RunnerView* view) { return view->runner->offline(); }

std::vector<std::string> names_of(const Runners& runners);
std::vector<std::string> titles_of(const fleet::Fleet& fleet, const std::string& scope,
                                   const std::vector<std::string>& pools);

// A warning about one pool, with no runners yet.
Finding pool_finding(const fleet::Overview& overview, std::string_view kind, const fleet::ScopedName& pool);

RunnerRef ref_to(const fleet::RunnerView& view);
RunnerRef ref_to_runner_of(const fleet::Fleet& fleet, const fleet::Job& job);
JobRef ref_to(const fleet::Fleet& fleet, const fleet::Job& job);
// The clue, as one about that job.
Clue about(const fleet::Fleet& fleet, const fleet::Job& job, Clue clue);

// Adds a runner and what is wrong with it; the finding dates from the earliest.
void name_runner(Finding& finding, RunnerRef runner, Time since, Clue clue);
// Adds the jobs, and links to the first.
void name_jobs(Finding& finding, const fleet::Fleet& fleet, const std::vector<const fleet::Job*>& jobs);
// Adds the queue's jobs to what the finding holds up.
void count_waiting(Finding& finding, const fleet::Fleet& fleet, const fleet::QueueView& queue);

// Gives the finding what its runners' machines show. A cause that half of them share becomes its own.
void add_host_causes(Finding& finding, const fleet::HostEvidences& evidence);
std::optional<HostCause> common_cause(const std::vector<RunnerCause>& causes, std::size_t all);

// For kinds that judge each runner by itself, and make one finding for each pool.
struct Symptom {
  Time since;
  Clue clue;
  std::vector<JobRef> jobs;  // The last is linked to.
};
std::vector<Finding> find_by_runner(const fleet::Overview& overview, std::string_view kind,
                                    const std::function<std::optional<Symptom>(const fleet::RunnerView&)>& examine);

// Those of the finding's runners that are still registered.
Runners still_registered(const fleet::Overview& overview, const Finding& finding);
// Such a runner is no evidence either way.
bool any_has_unknown_status(const Runners& runners);
// For runners that are no longer offline: they came back, were removed, or have turned out to be ephemeral.
Ending ending_for_offline_runners(const fleet::Overview& overview, const Finding& last);

// When GitHub stops serving a version. An ephemeral runner must register for each job, which can end sooner.
struct Cutoff {
  Time at;
  bool is_of_registering = false;
};
std::optional<Cutoff> cutoff_for(const fleet::Fleet& fleet, const fleet::Version& version, bool ephemeral);
// That time, if it has come.
std::optional<Time> passed_cutoff(const fleet::Overview& overview, const std::optional<fleet::Version>& version,
                                  bool ephemeral = false);

// There is one for the daemon. Its scope is GitHub's host.
Key key_of_github(const fleet::Fleet& fleet);

// Whether a queue can have this cause with nothing wrong in the fleet. An autoscaler is told of jobs by GitHub too.
inline bool may_be_githubs_doing(std::string_view cause) {
  return cause == "not_dispatching" || cause == "not_scaling";
}

// Runners that have been busy for longer than their work explains.

// Empty until its kind has passed often enough.
std::optional<baseline::Lengths> known_length_of(const fleet::Fleet& fleet, const fleet::Job& job);

// Whether its kind has come to an end by itself on this runner after as long. That is a slow runner, and no stuck one.
bool has_ended_as_late_before(const fleet::Fleet& fleet, const fleet::Job& job);

// For one that is busy with no known job: since when it has shown none.
Time busy_with_nothing_since(const fleet::Runner& runner);

// Only where every job that it could be running is watched, and would have been found by now.
bool is_long_busy_with_nothing(const fleet::Overview& overview, const fleet::RunnerView& view);

// Its job, if it has one, is of a known length.
Clue overrun_of(const fleet::Fleet& fleet, const fleet::RunnerView& view);

}  // namespace runnerwatch::detect
