#pragma once

#include "fleet/blame/verdict.h"
#include "fleet/facts/fleet.h"

namespace runnerwatch::fleet {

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
  std::optional<std::string> cause;
  std::string runner;
  std::string name;
  std::string workflow;
  Id run = 0;
  int attempt = 1;
  std::string commit;
  std::string url;
  bool on_static_runner = false;
  bool only_revises_cause = false;  // Then it has only that, and its id.
  Id repo_id = 0;
  std::optional<compare::Traits> traits;  // Once nothing more will be read of it, if it can be compared.

  FailedJob as_failed() const { return {cause.value_or(""), pool, started ? Duration{} : ended - queued}; }
};

// Any run, for the history to tell whether an older one is still worth running again. It is reported as it changes.
struct RunRecord {
  Id id = 0;
  std::string repo;
  std::uint64_t branch = 0;
  int attempt = 1;
  Time created;
  Time updated;
  bool completed = false;
  // A list gives the first two, and a webhook the third.
  std::optional<Id> workflow;
  std::optional<bool> from_fork;
  std::optional<std::string> workflow_name;
  Id repo_id = 0;
  std::optional<bool> is_proposed;  // Only a list gives it.
  bool is_skipped = false;
};

// Runs that may have had self-hosted jobs, and were given up on for lack of requests.
struct UnreadRuns {
  std::string scope;
  Time ended;
  int runs = 1;
};

// What the history has yet to store.
struct Records {
  std::vector<JobRecord> jobs;
  std::vector<RunRecord> runs;
  std::vector<UnreadRuns> unread;
};

JobRecord record_of(const Repo& repo, const Run& run, const Job& job, std::optional<std::string> cause);

// Jobs from before the monitor watched. They go to the history and the baselines, and no rule or counter sees them.

// A job gets a cause only where its annotations leave no doubt that the change was not at fault.
JobRecord record_of_past_job(const Fleet& fleet, const Run& run, const Job& job);

struct Filling {
  Time from = never;           // On our clock. From then until the watching began, the history has the jobs.
  Time stops_from = long_ago;  // Likewise of the stops since then.
  bool goes_on = false;
  int unread_runs = 0;
};

// By scope; `fill_history` that is 0 pauses it.
std::map<std::string, Filling> fillings(const Fleet& fleet);
// Those that ended a while ago, and are still to be read.
std::vector<UnreadRuns> backlog_of(const Fleet& fleet, Time now);
}  // namespace runnerwatch::fleet
