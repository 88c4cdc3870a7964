#pragma once

#include "fleet/history/records.h"
#include "report/sizing.h"
#include "report/waits.h"

// The history summed by the day, in UTC, so that a report need not read millions of jobs.
namespace runnerwatch::report {

inline Time day_of(Time time) { return std::chrono::floor<std::chrono::days>(time); }

struct Use {
  struct Key {
    Time day;
    fleet::ScopedName pool;
    std::string repo;
    std::string workflow;
    fleet::Id repo_id = 0;

    auto operator<=>(const Key&) const = default;
  };

  std::int64_t jobs = 0;
  Duration busy{};
  Waits waits;
  std::int64_t failed = 0;

  Use& operator+=(const Use& other);
};

// Jobs that did not succeed.
struct Failures {
  struct Key {
    Time day;
    fleet::ScopedName pool;
    std::string cause;                  // Empty if it wasn't read.
    std::int64_t minutes_unserved = 0;  // For which each waited, rounded up, if it never got a runner.

    auto operator<=>(const Key&) const = default;
  };

  std::int64_t jobs = 0;
  Duration busy{};
  Duration lasted{};  // From their queueing.

  void operator+=(const Failures& more) { *this = {jobs + more.jobs, busy + more.busy, lasted + more.lasted}; }
};

// The jobs of a static runner.
struct Results {
  struct Key {
    Time day;
    std::string runner;
    fleet::ScopedName pool;

    auto operator<=>(const Key&) const = default;
  };

  std::int64_t jobs = 0;
  std::int64_t failed = 0;
};

struct DailySums {
  bool keeps_each_job = false;
  std::map<Use::Key, Use> use;
  std::map<Failures::Key, Failures> failures;
  std::map<Results::Key, Results> results;
  fleet::PastWork work;  // If it keeps each job.

  void add(const fleet::JobRecord& job);
  // For a job that has been added with the cause that it has.
  void change_cause(fleet::JobRecord job, const std::string& cause);
};

// The time for which a pool's runners were seen, and for how much of it, summed over them, they were in each state.
struct RunnerTime {
  Duration observed{};
  Duration idle{};
  Duration busy{};
  Duration offline{};

  void operator+=(const RunnerTime& more) {
    *this = {observed + more.observed, idle + more.idle, busy + more.busy, offline + more.offline};
  }
};

// A stretch in which a scope's runners and jobs could be seen.
struct Watched {
  // A shorter break is no gap.
  static constexpr Duration slack = 2min;

  std::string scope;
  Time from;
  Time to;
};

struct IncidentLine {
  std::string id;
  std::string kind;
  fleet::ScopedName pool;
  std::string severity;
  std::string cause;
  std::string summary;
  Time since;
  Time until;
  std::string resolution;     // Empty while it is open.
  bool ended_unseen = false;  // At some time after `until`.

  bool is_usual_congestion() const { return kind == "queue_starved" && severity == "info"; }
};

// All that is on record of a period.
struct Period {
  Time from;
  Time to;
  DailySums sums;
  std::map<fleet::ScopedName, RunnerTime> runner_time;
  std::vector<Watched> watched;
  std::vector<IncidentLine> incidents;
  std::vector<fleet::UnreadRuns> unread;
};

}  // namespace runnerwatch::report
