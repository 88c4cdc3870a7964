#include "fleet/observe/observer.h"
#include "github/schedule/job_read_times.h"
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
ReadTimes turn_of_jobs_in(const Situation& situation) {
  fleet::Observer observer({{.orgs = {"acme"}}, read_at - 30 * one_day});
  const fleet::Fleet& fleet = observer.fleet();
  const Time created = read_at - situation.age;
  const fleet::Labels labels({"self-hosted"});
  observer.take_runners(
      fleet.lists.at("acme"),
      {{7, "metal-1", labels, situation.online, situation.job == JobStatus::running, situation.ephemeral}}, read_at);
  observer.take_repos("acme", {{1, "acme/app"}}, read_at);
  const char* status = situation.conclusion.empty() ? "in_progress" : "completed";
  observer.take_runs(fleet.repos.at(1), {{2, 1, status, created, created, situation.conclusion}}, read_at);
  if (situation.job) {
    fleet::JobReport job{.id = 3, .run = 2, .status = *situation.job, .labels = labels, .created = created};
    if (job.status == JobStatus::running) {
      job.started = created;
      job.runner_name = "metal-1";
    }
    observer.take_jobs(fleet.runs.at(2), {job}, read_at);
  }
  return JobReadTimes(fleet, read_at).for_jobs(fleet.runs.at(2));
}

}  // namespace

TEST_CASE("a run's jobs are read at the time, with the priority and for the reason that its state calls for") {
  const auto [situation, priority, after, why] = GENERATE(table<Situation, When ReadTimes::*, Duration, std::string>({
      {{}, &ReadTimes::spare, 0s, "the run is new"},
      {{}, &ReadTimes::precaution, 330s, "an unseen job may have lost its runner"},
      {{}, &ReadTimes::due, 622'500ms, "a job may have been queued unseen"},
      {{.job = JobStatus::queued, .age = 4min}, &ReadTimes::due, 6min, "a job's queue_wait ends"},
      {{.job = JobStatus::queued, .age = 4min}, &ReadTimes::spare, 30s, "a job is waiting"},
      {{.job = JobStatus::queued, .age = 20min}, &ReadTimes::due, 2min, "a starved job may have started"},
      {{.job = JobStatus::running}, &ReadTimes::outcome, 330s, "a job may have lost its runner"},
      {{.job = JobStatus::running}, &ReadTimes::spare, 2min, "gauges"},
      {{.job = JobStatus::running, .ephemeral = true}, &ReadTimes::outcome, never - read_at, ""},
      {{.job = JobStatus::running, .online = false}, &ReadTimes::due, 2min, "a job's runner is offline"},
      {{.job = JobStatus::completed, .age = 48h}, &ReadTimes::due, 7470s, "a dormant run may have woken"},
      {{.conclusion = "success"}, &ReadTimes::counting, 0s, "the run has ended, and its jobs are to be counted"},
      {{.conclusion = "failure"}, &ReadTimes::outcome, 0s, "the run has ended without passing"},
  }));
  const When when = turn_of_jobs_in(situation).*priority;
  CHECK(when.why == why);
  CHECK(when.at - read_at == after);
}

}  // namespace runnerwatch::github
