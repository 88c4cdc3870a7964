#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "fleet/activity.h"
#include "fleet/health.h"
#include "fleet/job_cause.h"
#include "fleet/policy.h"
#include "fleet/reports.h"
#include "fleet/turnover.h"

// What is known of the fleet, and how fresh it is. Runners, runs and jobs change through fleet/observe.h.
namespace runnerwatch::fleet {

// Stands for a repository, a workflow and a job's name.
using JobKindKey = std::size_t;

// A job that failed on a static runner, kept for longer than the job itself.
struct FailedJob {
  Time at;
  Id id = 0;
  Id run = 0;
  JobKindKey kind = 0;
  JobCause cause = JobCause::job_failed;
  std::string name;
  std::string repo;
  std::string url;
  bool peers_failed_too = false;  // As when the main branch is broken.
};

struct Runner : RunnerReport {
  std::string pool;
  std::string scale_set;
  Labels offered;       // Its own labels, and those learnt of its scale set.
  Id made_for_run = 0;  // The run whose id is in one of its labels.
  bool ephemeral = false;
  Service service;
  Time first_seen;
  Time seen_at;
  int absences = 0;                       // Listings in a row that it was missing from.
  bool to_confirm = false;                // Its absence is to be confirmed by id.
  std::optional<Version> learnt_version;  // From its jobs, where the list has none.
  Time version_learnt_at = long_ago;

  bool ever_online = false;
  Time offline_since = never;
  Duration offline_for{};  // As far as readings vouch for it: time spent blind or in off hours doesn't count.
  bool off_duty = false;   // Offline in its pool's off hours.
  Time back_from_loss_at = long_ago;
  Time idle_since = never;
  Time last_idle = long_ago;
  Time busy_since = never;
  Time dropped_at = never;  // When it went offline from idle, until it returns.
  std::vector<Time> drops;  // Those that it returned from.

  Time last_work = long_ago;  // The latest sign of life from its jobs.
  Time last_job_end = long_ago;
  Time unseen_job_ended = long_ago;  // When it last fell idle, if it is static, from work that no job has shown.
  Time last_success = long_ago;
  std::vector<FailedJob> failures;   // Since then, oldest first.
  std::size_t earlier_failures = 0;  // Of the same row, too old to be kept.

  // Listed as offline, yet its jobs have moved on since.
  bool works_offline() const { return offline() && offline_since == last_work; }
  // It is kept until that is certain, but no longer counted. An ephemeral one that was at work has surely finished.
  bool seems_gone() const {
    const bool once_is_enough = ephemeral ? busy : !to_confirm;
    return online && absences > (once_is_enough ? 0 : 1);
  }
  bool idle_in_two_readings() const { return idle_since < seen_at; }
};

// The runners registered to an enterprise, an organisation or a repository.
struct RunnerList {
  std::string owner;  // "acme" or "acme/app"
  std::string scope;
  bool on_demand = false;  // Read only because a repository's jobs suggest that it has runners of its own.
  // A user has no runners. This empty list's health is that of the repositories' lists.
  bool stands_in = false;
  bool gives_versions = false;
  std::string server;  // The API that it was read from; empty until it has been.
  Health health;
  Time last_failure = long_ago;
  Time held_since = never;                      // Its turn came, and the budget said no.
  std::map<std::string, Runner> runners;        // By name, which survives registering again.
  std::map<std::string, Turnover> turnovers;    // By the labels that runners share.
  std::map<std::string, Departure> departures;  // By name.

  bool of_repository() const { return is_repository(owner); }
  // Each hundred is a request, which is charged whenever one of them changes.
  bool is_long() const { return runners.size() > 500; }
  Duration period(Duration interval) const { return is_long() ? 5 * interval / 2 : interval; }
};

// GitHub lists neither scale sets nor their labels, so both are learnt from runners' names and their jobs.
struct ScaleSet {
  Labels labels;
  bool named_by_jobs = false;
  Time last_seen;
};

struct Pool {
  std::vector<Labels> offers;  // One for each sort of runner that it has had.
  bool ephemeral = false;
  bool inferred = false;  // Behaviour alone shows that an autoscaler serves it, perhaps beside static runners.
  bool has_scale_set = false;
  Peak peak;
  // Of its newest ephemeral runner. The next will start from the same image.
  std::optional<Version> image_version;
  Time image_seen_at = long_ago;
  Time last_seen;
  Time short_since = never;  // Of `min_online`.
  Duration short_for{};

  bool serves(const Labels& wanted) const;
  bool is_autoscaled() const { return ephemeral || inferred; }
};

struct Group : GroupReport {
  Health runners_health;
  std::set<Id> runners;  // Read only where the runner list doesn't say.
  Health repos_health;
  std::set<std::string> repos;  // The selected ones, in lower case.
};

// A label that has held the id of its job's run.
struct RunLabel {
  Id run = 0;  // The latest.
  Time last_seen;
};

// What an organisation or enterprise says of who may use which runners.
struct Org {
  Health hosted_health;
  Labels hosted_labels;                        // Of GitHub's larger runners.
  Labels hosted_labels_seen;                   // Likewise, from the names of their machines, which takes no permission.
  std::map<std::string, RunLabel> run_labels;  // With * for the id.
  Health groups_health;
  std::map<Id, Group> groups;  // Known only while a job has waited long.
};

struct Job : JobReport {
  Time seen_at;
  Time queued_at;
  bool was_held = false;
  bool hosted = false;  // GitHub serves it, or someone else under `ignore_labels`.
  bool copy = false;    // Of a job that finished in an earlier attempt.
  std::set<Id> overtaken_by;
  bool passed_over = false;  // A ghost: overtaken again and again while a runner idled.
  ScopedName pool;           // Of its runner, or until it has one, of its queue.

  bool runner_listed = false;
  bool runner_ephemeral = false;
  Time runner_missing_since = never;  // Offline, or gone from its list.
  std::optional<Version> runner_version;
  bool runner_listed_as_lost = false;  // It was still listed, and long offline, when this job's loss was known.

  bool counted = false;  // Its end is in the metrics.
  bool awaits_diagnosis = false;
  std::optional<JobCause> cause;
  Time diagnosed_at = never;

  Duration confirmed_wait() const { return std::max(seen_at - queued_at, Duration{}); }
  Time ended() const { return completed.value_or(seen_at); }
};

// How one kind of job usually goes.
struct JobKind {
  struct Result {
    std::string runner;
    Time at = long_ago;
    bool passed = false;
  };

  Duration longest{};
  int passes = 0;
  std::array<Result, 2> latest;  // On two different runners, the newer first.
  Time last_seen;
};

struct Run : RunReport {
  Id repo = 0;
  Time github_updated;  // Unshifted, so that a better guess at GitHub's clock is no change of the run.
  Time first_seen;
  Time listed_at;               // When its status was last read.
  Time changed_at;              // When its status was first read as it is now.
  Time hidden_from = long_ago;  // This attempt's jobs weren't there before.
  bool hooked = false;          // Webhooks have told of it.
  Health health;                // Of reading its jobs.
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
  // On GitHub's clock. The newest runs reach back to it, and those created by then are searched for by status.
  std::optional<Time> search_before;
  Time first_seen = long_ago;
  Time annotations_refused_at = long_ago;
  Time last_change = long_ago;
  int absences = 0;
  // For one that is watched by name, which stays though it is renamed.
  Id github_id = 0;
  std::string github_name;

  const std::string& current_name() const { return github_name.empty() ? name : github_name; }
};

// What a label set's jobs have shown, kept while its queue is empty.
struct QueueHistory {
  struct Start {
    Time at;
    Time seen_at;
  };

  Time last_seen;
  // The latest of each repository, and under "" the latest on a runner that repositories share.
  std::map<std::string, Start> starts;
  std::string unlisted_runner;         // It took one of these jobs, and no watched list has shown it.
  bool unlisted_seen_at_work = false;  // If not, it may just have been deleted before the start.
  int listed_starts_since = 0;
  std::vector<std::string> unlisted_names;  // The last few.
  bool unlisted_ones_last = false;          // One took a second job, or worked through a listing that lacked it.

  // Its jobs have each had a machine of their own, which came and went unseen.
  bool shows_an_autoscaler() const { return !unlisted_ones_last && std::ssize(unlisted_names) >= Turnover::enough; }
};

// How far the budget has pushed reads past their turns.
struct Lateness {
  Duration queues{};                // Those that find waiting jobs.
  Duration lost_jobs{};             // Those that find how jobs ended.
  Time reads_resume_at = long_ago;  // When it next allows any request.
};

struct Scope {
  enum class Kind { org, user, repo, enterprise };

  bool lists_repos() const { return kind == Kind::org || kind == Kind::user; }

  Kind kind = Kind::org;
  std::string credential;
  Activity activity;  // Only when probing.
  Lateness late;
  Time last_webhook = long_ago;
  bool leaves_out_repos = false;
  Health repositories;
  // Each is the latest result across all the scope's repositories, runs or jobs.
  Health run_lists;
  Health job_lists;
  Health annotations;
  Time last_run_list_failure = long_ago;
  Time last_job_list_failure = long_ago;
  bool jobs_read_once = false;
};

struct Versions {
  std::optional<Version> latest;
  Time latest_since = long_ago;
  Health health;
  std::map<Version, CutoffReport> cutoffs;  // On GitHub's clock.
};

struct Credential {
  std::string scope;  // The first that uses it.
  bool answered = false;
  std::optional<Time> expires;
  std::optional<std::int64_t> hourly_limit;
};

// A self-hosted job started or ended after the monitor's own start. Each is reported once.
struct JobEvent {
  enum class Kind { started, completed, diagnosed };

  Kind kind = Kind::started;
  ScopedName pool;                 // The queue's for a start, else the job's.
  std::string detail;              // The `runs_on`, the conclusion or the cause.
  std::optional<Duration> length;  // Of the wait for a start, of the work for an end.
};

// A self-hosted job that has ended, for the history. It is reported again when its cause is known.
struct JobRecord {
  Id id = 0;
  ScopedName pool;
  std::string runs_on;
  std::string repo;
  Time queued;
  std::optional<Time> started;
  Time ended;
  std::string conclusion;
  std::optional<JobCause> cause;
};

struct Fleet {
  Fleet() = default;
  Fleet(Policy what_to_watch, Time now);

  Policy policy;
  std::string server;  // The API's address.
  Time started;
  Duration github_clock_lead{};

  std::map<std::string, Credential> credentials;  // By name.
  std::map<std::string, Scope> scopes;
  std::map<std::string, Org> orgs;
  std::map<std::string, RunnerList> lists;  // By owner.
  std::map<ScopedName, ScaleSet> scale_sets;
  std::map<ScopedName, Pool> pools;
  std::map<Id, Repo> repos;
  std::map<Id, Run> runs;
  std::map<ScopedName, QueueHistory> queues;
  std::map<JobKindKey, JobKind> job_kinds;
  Versions versions;
  std::vector<JobEvent> events;     // For whoever counts them to take.
  std::vector<JobRecord> finished;  // Likewise.

  // Planning and evaluating walk all of it, so a large fleet has them less often. The promised delays allow for that.
  bool is_large() const { return runs.size() > 200; }
  // Whether runners or jobs are filed under this name.
  bool knows_scope(const std::string& name) const { return scopes.contains(name) || orgs.contains(name); }

  const Repo& repo_of(const Job& job) const { return repos.at(runs.at(job.run).repo); }
  const Thresholds& thresholds(const Job& job) const { return policy.thresholds(job.pool); }
  // The repository's own list first, then its organisation's, then the enterprises'.
  std::vector<const RunnerList*> lists_serving(const Repo& repo) const;
  // The list that holds the runner of this name for the repository's jobs, or null.
  const RunnerList* list_holding(const Repo& repo, const std::string& runner_name) const;
  // Null if it has none, or that runner is in no list now.
  const Runner* runner_of(const Job& job) const;
  Runner* runner_of(const Job& job);
  std::optional<Version> latest_version(const Thresholds& thresholds) const;
  // How long a finished run is kept, so that its jobs are not counted again.
  Duration job_memory() const { return std::max<Duration>(policy.longest(&Thresholds::failure_window), 30min); }
};

Repo make_repo(Id id, const std::string& name, const std::string& scope);

}  // namespace runnerwatch::fleet
