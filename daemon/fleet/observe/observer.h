#pragma once

#include <vector>

#include "fleet/facts/fleet.h"

// The ways into the fleet. `at` is when the request was sent: what it shows was true then or later.
// Observing the same thing twice changes nothing, and an older observation never undoes a newer one.
namespace runnerwatch::fleet {

void observe_runners(Fleet& fleet, RunnerList& list, const std::vector<RunnerReport>& listing, Time at);
void observe_runner(Fleet& fleet, RunnerList& list, const RunnerReport& report, Time at);
void observe_runner_deleted(RunnerList& list, Id runner, Time at);
void observe_runners_failed(RunnerList& list, const Failure& failure, Time at);
// Adds the repository's own runner list to those that are read.
void expect_own_runners(Fleet& fleet, const Repo& repo);

void observe_repos(Fleet& fleet, const std::string& org, const std::vector<RepoReport>& listing, Time at);
// One that is watched by name learns its id, so that it is still known after it has been renamed.
void observe_identity(Repo& repo, const RepoReport& report);

void observe_runs(Fleet& fleet, Repo& repo, const std::vector<RunReport>& listing, Time at);
// `last_look` is when the same list was read before.
void observe_run(Fleet& fleet, Repo& repo, RunReport report, Time at, Time last_look = long_ago);
void observe_runs_failed(Fleet& fleet, Repo& repo, const Failure& failure, Time at);
// Only for the history.
void record_run(Fleet& fleet, const Repo& repo, const RunReport& run);

void observe_jobs(Fleet& fleet, Run& run, const std::vector<JobReport>& listing, Time at);
void observe_job(Fleet& fleet, Run& run, JobReport report, Time at);
// A webhook tells of a job before any list shows its runner.
void link_if_listed(Fleet& fleet, Job& job);
void observe_jobs_failed(Fleet& fleet, Run& run, const Failure& failure, Time at);

// A webhook's word, which may come late, twice or out of order. Returns false if the repository isn't watched.
bool observe_hint(Fleet& fleet, JobHint hint, Time now);

// The version that a finished job's runner had.
void observe_runner_version(Fleet& fleet, Job& job, const Version& version);

void observe_groups(Org& org, const std::vector<GroupReport>& listing);
void observe_group_repos(Group& group, const std::vector<RepoReport>& listing);
void observe_group_runners(Group& group, const std::vector<RunnerReport>& listing);
void observe_latest_version(Versions& versions, const Version& latest, Time at);

// Before reads are planned: notes what the rules now need read, and forgets what was read for a need that has passed.
void note_needs(Fleet& fleet, Time now);
// Forgets what has aged out, and notes the scopes that have now been read once.
void tidy(Fleet& fleet, Time now);

}  // namespace runnerwatch::fleet
