#include "fleet/job_cause.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace runnerwatch::fleet {

// GitHub changes its wordings; this is the only place that knows them.
const std::vector<CauseInfo>& job_causes() {
  using enum JobCause;
  // clang-format off
  static const std::vector<CauseInfo> table{
      {lost_communication, "lost_communication", Blame::infrastructure, "the runner stopped answering",
       {"lost communication with the server"}},
      {runner_shutdown, "runner_shutdown", Blame::infrastructure, "the runner was shut down in mid-job",
       {"received a shutdown signal", "operating system is shutting down"}},
      {disk_full, "disk_full", Blame::infrastructure, "the runner's disk was full",
       {"no space left on device"}},
      {no_runner, "no_runner", Blame::infrastructure, "no runner came for a day",
       {"no enabled runners online", "while awaiting a runner"}},
      {not_acquired, "not_acquired", Blame::infrastructure, "a runner was assigned, but never took it",
       {"was not acquired by runner of type"}},
      {timed_out, "timed_out", Blame::unknown, "it ran out of time",
       {"exceeded the maximum execution time of", "has timed out after"}},
      {superseded, "superseded", Blame::none, "a newer run cancelled it",
       {"higher priority waiting request"}},
      {fail_fast, "fail_fast", Blame::none, "another job's failure cancelled it",
       {"the job was canceled because", "strategy configuration was canceled because"}},
      {killed, "killed", Blame::unknown, "it was killed, often for lack of memory",
       {"exit code 137.", "exit code 143."}},
      {cancelled, "cancelled", Blame::none, "it was cancelled", {}},
      {job_failed, "job_failed", Blame::job, "a step of its own failed", {}},
      {unknown, "unknown", Blame::unknown, "its annotations can't be read", {}},
  };
  // clang-format on
  return table;
}

const CauseInfo& info(JobCause cause) { return *std::ranges::find(job_causes(), cause, &CauseInfo::cause); }

std::string_view name_of(Blame blame) {
  constexpr std::array names{"infrastructure", "job", "unknown", "none"};
  return names.at(static_cast<std::size_t>(blame));
}

Diagnosis diagnose(const std::string& conclusion, const std::vector<std::string>& annotations) {
  Diagnosis diagnosis{JobCause::job_failed};
  if (conclusion == "cancelled" || conclusion == "stale") diagnosis.cause = JobCause::cancelled;
  if (conclusion == "timed_out") diagnosis.cause = JobCause::timed_out;
  for (const std::string& annotation : annotations) {
    const std::string text = lower(annotation);
    for (const CauseInfo& each : job_causes()) {
      const bool shown =
          std::ranges::any_of(each.wordings, [&](std::string_view wording) { return contains(text, wording); });
      if (shown) diagnosis.cause = std::min(diagnosis.cause, each.cause);
    }
    // Tools in a job print versions too, so both halves of the warning must be there.
    const auto running = version_after(text, "runner version ");
    const auto latest = version_after(text, "latest version ");
    if (!running || !latest) continue;
    diagnosis.runner_version = running;
    diagnosis.latest_version = latest;
  }
  return diagnosis;
}

Diagnosis diagnose_unread(const std::string& conclusion) {
  return {conclusion == "timed_out" ? JobCause::timed_out : JobCause::unknown};
}

}  // namespace runnerwatch::fleet
