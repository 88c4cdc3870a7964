#include "fleet/observe.h"
#include "github/job_turns.h"
#include "support/catch.h"

namespace runnerwatch::github {
namespace {

using fleet::JobStatus;

constexpr Time read_at{2000h};

struct Situation {
  std::string conclusion;        // Of the run; empty while it goes on.
  std::optional<JobStatus> job;  // Empty if its jobs are unread.
  Duration age{};
  bool online = true;
  bool ephemeral = false;
};

// Under the default policy, just after everything was read.
Turn turn_of_jobs_in(const Situation& situation) {
  fleet::Fleet fleet({.orgs = {"acme"}}, read_at - 30 * one_day);
  const Time created = read_at - situation.age;
  const fleet::Labels labels({"self-hosted"});
  fleet::observe_runners(
      fleet, fleet.lists.at("acme"),
      {{7, "metal-1", labels, situation.online, situation.job == JobStatus::running, situation.ephemeral}}, read_at);
  fleet::observe_repos(fleet, "acme", {{1, "acme/app"}}, read_at);
  const char* status = situation.conclusion.empty() ? "in_progress" : "completed";
  fleet::observe_runs(fleet, fleet.repos.at(1), {{2, 1, status, created, created, situation.conclusion}}, read_at);
  if (situation.job) {
    fleet::JobReport job{.id = 3, .run = 2, .status = *situation.job, .labels = labels, .created = created};
    if (job.status == JobStatus::running) {
      job.started = created;
      job.runner_name = "metal-1";
    }
    fleet::observe_jobs(fleet, fleet.runs.at(2), {job}, read_at);
  }
  return JobTurns(fleet, read_at).for_jobs(fleet.runs.at(2));
}

}  // namespace

TEST_CASE("a run's jobs are read at the time, with the priority and for the reason that its state calls for") {
  const auto [situation, priority, after, why] = GENERATE(table<Situation, When Turn::*, Duration, std::string>({
      {{}, &Turn::spare, 0s, "the run is new"},
      {{}, &Turn::precaution, 330s, "an unseen job may have lost its runner"},
      {{}, &Turn::due, 622'500ms, "a job may have been queued unseen"},
      {{.job = JobStatus::queued, .age = 4min}, &Turn::due, 6min, "a job's queue_wait ends"},
      {{.job = JobStatus::queued, .age = 4min}, &Turn::spare, 30s, "a job is waiting"},
      {{.job = JobStatus::queued, .age = 20min}, &Turn::due, 2min, "a starved job may have started"},
      {{.job = JobStatus::running}, &Turn::outcome, 330s, "a job may have lost its runner"},
      {{.job = JobStatus::running}, &Turn::spare, 2min, "gauges"},
      {{.job = JobStatus::running, .ephemeral = true}, &Turn::outcome, never - read_at, ""},
      {{.job = JobStatus::running, .online = false}, &Turn::due, 2min, "a job's runner is offline"},
      {{.job = JobStatus::completed, .age = 48h}, &Turn::due, 7470s, "a dormant run may have woken"},
      {{.conclusion = "success"}, &Turn::precaution, 0s, "the run has ended, and its jobs are to be counted"},
      {{.conclusion = "failure"}, &Turn::outcome, 0s, "the run has ended without passing"},
  }));
  const When when = turn_of_jobs_in(situation).*priority;
  CHECK(when.why == why);
  CHECK(when.at - read_at == after);
}

}  // namespace runnerwatch::github
