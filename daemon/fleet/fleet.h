#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fleet/health.h"
#include "fleet/policy.h"
#include "fleet/reports.h"

// What is known of the fleet, and how fresh it is. It changes only through fleet/observe.h.
namespace runnerwatch::fleet {

// A pool's name or a queue's `runs_on`, within a scope.
struct ScopedName {
  std::string scope;
  std::string name;

  auto operator<=>(const ScopedName&) const = default;
};

struct Runner : RunnerReport {
  std::string pool;
  bool ephemeral = false;
  bool ever_online = false;
  Time first_seen;
  Time seen_at;
  Time last_work = long_ago;  // The latest sign of life from its jobs.
  Time offline_since = never;
  Duration offline_for{};  // As far as readings vouch for it: time spent blind doesn't count.
  Time idle_since = never;
  int absences = 0;  // Listings in a row that it was missing from.

  bool idle_in_two_readings() const { return idle_since < seen_at; }
};

// The runners registered to an organisation or to a repository.
struct RunnerList {
  std::string owner;  // "acme" or "acme/app"
  std::string scope;
  bool on_demand = false;  // Read only because a repository's jobs suggest that it has runners of its own.
  Health health;
  Time last_failure = long_ago;
  Time held_since = never;                // Its turn came, and the budget said no.
  std::map<std::string, Runner> runners;  // By name, which survives registering again.

  bool of_repository() const { return owner.find('/') != std::string::npos; }
};

struct Pool {
  Labels labels;  // What it serves; for a scale set, as learnt from its jobs.
  bool ephemeral = false;
  bool scale_set = false;
  bool named_by_jobs = false;  // Jobs have asked for the set by this name.
  Time last_seen;
};

struct Job : JobReport {
  Id run = 0;
  Time seen_at;
  Time queued_at;
  bool was_held = false;
  bool hosted = false;
  bool copy = false;  // Of a job that finished in an earlier attempt.
  bool runner_listed = false;
  ScopedName pool;  // Of its runner, once it has one.
  std::optional<Version> runner_version;

  Duration confirmed_wait() const { return std::max(seen_at - queued_at, Duration{}); }
};

struct Run : RunReport {
  Id repo = 0;
  Time github_updated;  // Unshifted, so that a better guess at GitHub's clock is no change of the run.
  Time first_seen;
  Time listed_at;   // When its status was last read.
  Time changed_at;  // When its status was first read as it is now.
  Health health;    // Of reading its jobs.
  std::map<Id, Job> jobs;

  bool jobs_outdated() const { return health.read_at() < changed_at; }
};

struct Repo {
  Id id = 0;  // GitHub's; negative for a repository that is watched by name.
  std::string name;
  std::string scope;
  std::string org_list;  // The owners of the runner lists that may serve it.
  std::string own_list;
  Health health;         // Of listing its newest runs.
  Health search_health;  // Of searching its older ones by status.
  Time last_change = long_ago;
  int absences = 0;
};

// What a label set's jobs have shown, kept while its queue is empty.
struct QueueHistory {
  struct Start {
    Time at;
    Time seen_at;
  };

  Time last_seen;
  // The latest on a shared runner under "", and on a repository's own runner under that repository.
  std::map<std::string, Start> starts;
  std::string unlisted_runner;  // It took one of these jobs, and no watched list has shown it.
  int listed_starts_since = 0;
};

struct Scope {
  bool is_org = true;
  Health repositories;
  // Each is the latest result across all the scope's repositories or runs.
  Health run_lists;
  Health job_lists;
  Time last_run_list_failure = long_ago;
  bool jobs_read_once = false;
};

struct Versions {
  std::optional<Version> latest;
  Time latest_since = long_ago;
  Health health;
  std::map<Version, CutoffReport> cutoffs;  // On GitHub's clock.
};

// A self-hosted job started or ended after the monitor's own start. Each is reported once.
struct JobEvent {
  enum class Kind { started, completed };

  Kind kind = Kind::started;
  std::string scope;
  std::string pool;  // The queue's for a start, the runner's for an end.
  std::string runs_on;
  std::string conclusion;
  std::optional<Duration> length;  // Of the wait for a start, of the work for an end.
};

struct Fleet {
  Fleet(Policy what_to_watch, Time now);

  Policy policy;
  Time started;
  Duration github_clock_lead{};
  Time reads_resume_at = long_ago;  // When the budget next allows any request.
  Duration jobs_late_by{};          // How far the budget has pushed reads of jobs past their deadlines.

  std::map<std::string, Scope> scopes;
  std::map<std::string, RunnerList> lists;  // By owner.
  std::map<ScopedName, Pool> pools;
  std::map<Id, Repo> repos;
  std::map<Id, Run> runs;
  std::map<ScopedName, QueueHistory> queues;
  Versions versions;
  std::vector<JobEvent> events;  // For whoever counts them to take.

  const Repo& repo_of(const Job& job) const { return repos.at(runs.at(job.run).repo); }
  // The repository's own list first, then its organisation's.
  std::vector<const RunnerList*> lists_serving(const Repo& repo) const;
  // The list that holds the runner of this name for the repository's jobs, or null.
  const RunnerList* list_holding(const Repo& repo, const std::string& runner_name) const;
  std::optional<Version> latest_version() const;
  // How long a finished run is kept, so that its jobs are not counted again.
  Duration job_memory() const { return std::max<Duration>(policy.detect.failure_window, 30min); }
};

Repo make_repo(Id id, const std::string& name, const std::string& scope);

}  // namespace runnerwatch::fleet
