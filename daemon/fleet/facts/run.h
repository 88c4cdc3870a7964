#pragma once

#include <boost/container/flat_map.hpp>

#include "fleet/facts/health.h"
#include "fleet/facts/jobs.h"
#include "fleet/facts/webhooks.h"
#include "fleet/facts/workflows.h"
#include "judge/clues.h"

namespace runnerwatch::fleet {

struct Job : JobReport {
  Time seen_at;
  Time queued_at;
  bool was_held = false;
  bool held_by_matrix = false;   // Though it is listed as queued; see `find_legs_held_back`.
  bool hosted = false;           // GitHub serves it, or someone else under `ignore_labels`.
  bool copy = false;             // Of a job that finished in an earlier attempt.
  compare::KindKey kind = 0;     // Once it has started.
  std::vector<Id> overtaken_by;  // The younger jobs that have started while it waited.
  bool passed_over = false;      // A ghost: overtaken again and again while a runner idled.
  ScopedName pool;               // Of its runner, or until it has one, of its queue.

  Time runner_missing_since = never;  // Offline, or gone from its list.
  std::optional<Version> runner_version;
  bool runner_listed = false;
  bool runner_ephemeral = false;
  bool runner_listed_as_lost = false;  // It was still listed, and long offline, when this job's loss was known.

  bool cause_is_uncounted = false;  // Its end is in the metrics, and its cause is not yet.
  bool awaits_diagnosis = false;    // Of its annotations.
  bool runner_lost = false;
  std::optional<std::string> cause;  // As it shows by itself. Other jobs can overrule that: see fleet/blame/verdict.h.
  Time diagnosed_at = never;

  Duration confirmed_wait() const { return std::max(seen_at - queued_at, Duration{}); }
  Time ended() const { return completed.value_or(seen_at); }
};

struct Run : RunReport {
  Id repo = 0;
  Time github_updated;  // Unshifted, so that a better guess at GitHub's clock is no change of the run.
  Time first_seen;
  Time listed_at;                                      // When its status was last read.
  Time changed_at;                                     // When its status was first read as it is now.
  Time hidden_from = long_ago;                         // This attempt's jobs weren't there before.
  bool heard_of = false;                               // By a webhook.
  bool is_a_sample = false;                            // Of a workflow that is taken for hosted.
  Health health;                                       // Of reading its jobs.
  boost::container::flat_map<Id, Job> jobs;            // Side by side, since planning and judging walk them all.
  boost::container::flat_map<Id, judge::Clues> clues;  // Of the jobs that did not succeed.

  bool jobs_outdated() const { return health.read_at() < changed_at; }
  bool awaits_verdict_on(const Job& job) const {
    const judge::Clues* read = find_in(clues, job.id);
    return job.awaits_diagnosis || (read && read->log.is_pending());
  }
};

// The runs from before a repository was first read, or from a stop, that the history still lacks, by when they were
// created.
struct Unfilled {
  Time from = never;
  Time to = long_ago;
  int unread_runs = 0;        // Later ones, whose jobs couldn't be read.
  Time oldest_run = never;    // GitHub deletes runs past their retention, so nothing is known of the time before.
  Time history_from = never;  // What `from` was at first, once a stop has moved that.
  Time without_breaks_from = never;  // Since then, each stop has been filled in too.

  bool remains() const { return from <= to; }
};

struct Repo {
  Id id = 0;  // GitHub's; negative for a repository that is watched by name.
  std::string name;
  std::string scope;
  std::string org_list;  // The owners of the runner lists that may serve it.
  std::string own_list;
  Health health;                     // Of listing its newest runs.
  Time failing_alone_since = never;  // While the scope's other repositories can be read.
  Health search_health;              // Of searching its older ones by status.
  // On GitHub's clock. The newest runs reach back to it, and those created by then are searched for by status.
  std::optional<Time> search_before;
  Time first_seen = long_ago;
  Time annotations_refused_until = long_ago;
  Time last_change = long_ago;
  Webhooks webhooks;
  Unfilled unfilled;       // On GitHub's clock.
  Time looked_at = never;  // To the minute, and kept over a restart, so that the repositories still take turns.
  int absences = 0;
  // For one that is watched by name, which stays though it is renamed.
  Id github_id = 0;
  std::string github_name;
  std::uint64_t default_branch = 0;  // As in its report.
  std::map<Id, Workflow> workflows;

  bool has_webhooks() const { return webhooks.since != never; }
  // GitHub's, or 0 until a repository that is watched by name has told it.
  Id lasting_id() const { return id > 0 ? id : github_id; }
  const std::string& current_name() const { return github_name.empty() ? name : github_name; }
};

Repo make_repo(Id id, const std::string& name, const std::string& scope);

// A self-hosted job started or ended after the monitor's own start. Each is reported once.
struct JobEvent {
  enum class Kind { started, completed, diagnosed };

  Kind kind = Kind::started;
  ScopedName pool;                 // The queue's for a start, else the job's.
  std::string detail;              // The `runs_on`, the conclusion or the cause.
  std::optional<Duration> length;  // Of the wait for a start, of the work for an end.
};

}  // namespace runnerwatch::fleet
