#pragma once

#include "actions/decide/ledger.h"
#include "fleet/facts/labels.h"
#include "judge/cause.h"

namespace runnerwatch::actions {

struct LostJob {
  fleet::Id id = 0;
  std::string name;
  std::string cause;
  fleet::Labels labels;
  fleet::ScopedName pool;
};

// An attempt in which the infrastructure surely cost jobs. It outlasts the fleet's memory of its run.
struct LostRun {
  fleet::Id repo = 0;
  int attempt = 1;
  Time since;
  std::vector<LostJob> jobs;
  bool is_judged = false;  // It has ended, and each of its failures has a verdict.
  bool has_other_failures = false;
  bool is_for_a_person = false;  // The configuration leaves its repository or workflow out.
  std::string objection;
  std::string waits_for;
  std::string story;
  std::int64_t action = 0;

  bool has_job(fleet::Id job) const { return std::ranges::count(jobs, job, &LostJob::id) > 0; }
};

// A job that failed or is stuck, as its author is told of it.
struct JobNote {
  enum class Rerun { none, planned, under_way, passed };

  fleet::Id id = 0;
  std::string workflow;
  std::string name;
  std::string url;
  std::string cause;
  judge::Blame blame = judge::Blame::unknown;
  bool is_sure = false;
  bool waits = false;
  Rerun rerun = Rerun::none;

  bool is_not_caused_by_change() const { return is_sure && blame < judge::Blame::job; }
  bool operator==(const JobNote&) const = default;
};

struct PullRequest {
  std::string commit;
  fleet::Id newest_run = 0;
  std::map<fleet::Id, std::vector<JobNote>> notes;  // By workflow.
  Time changed_at;
  Time asked_at = long_ago;
  bool has_news = false;
  fleet::Id comment = 0;
};

// What a drain has changed on GitHub, to be put back.
struct DrainChanges {
  fleet::Id own_group = 0;  // Or else it has lost its labels.
  fleet::Id group = 0;
  std::vector<std::string> labels;
  Time made_at = never;
};

// What outlasts a restart.
struct Memory {
  Ledger ledger;
  std::map<fleet::Id, LostRun> lost_runs;
  std::map<std::pair<fleet::Id, fleet::Id>, PullRequest> pulls;  // By repository and number.
  std::map<std::string, DrainChanges> removals;                  // By the runner's name.
};

}  // namespace runnerwatch::actions
