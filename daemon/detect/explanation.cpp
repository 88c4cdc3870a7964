#include "detect/explanation.h"

#include <fmt/format.h>

#include "base/text.h"
#include "fleet/jobs.h"

namespace runnerwatch::detect {
namespace {

using fleet::Blame;
using fleet::Job;

ExplainedJob explain_end(const fleet::Fleet& fleet, const Job& job) {
  const fleet::CauseInfo& cause = info(job.cause.value_or(fleet::diagnose_unread(job.conclusion).cause));
  ExplainedJob explained{&job, std::string(cause.name), cause.blame, std::string(cause.meaning)};
  if (job.started) return explained;
  if (cause.cause == fleet::JobCause::job_failed) explained.meaning = "it failed without starting; its page says why";
  const Duration waited = job.ended() - job.queued_at;
  if (cause.blame != Blame::none || waited <= fleet.thresholds(job).queue_wait) return explained;
  explained.meaning = fmt::format("it waited {} without starting, then {}", describe(waited), cause.meaning);
  // The cancellation only hid that no runner came.
  if (cause.cause == fleet::JobCause::superseded) explained.blame = Blame::infrastructure;
  return explained;
}

ExplainedJob explain_wait(const fleet::Survey& survey, const fleet::Run& run, const Job& job) {
  if (fleet::is_ghost(run, job, survey.now))
    return {&job, "ghost", Blame::infrastructure, "GitHub lists it as unfinished, but never will finish it"};
  if (job.status == fleet::JobStatus::held)
    return {&job, "held", Blame::none, "it waits for an approval or for another run"};
  if (job.hosted) return {&job, "hosted", Blame::none, "it waits for a runner that isn't yours"};
  auto queue = why_waiting(survey, job, survey.now);
  if (!queue) return {&job, "unknown", Blame::unknown, "it waits, and its runners weren't read"};
  // A short wait is nobody's fault yet.
  const bool overdue = job.confirmed_wait() >= survey.fleet.thresholds(job).queue_wait;
  const Blame if_overdue = queue->cause == "unknown" ? Blame::unknown : Blame::infrastructure;
  return {&job, queue->cause, overdue ? if_overdue : Blame::none, "it waits: " + queue->reason, queue};
}

std::string verdict_without_blame(const Explanation& explanation, const fleet::Run& run) {
  if (std::ranges::count(explanation.jobs, "fail_fast", &ExplainedJob::cause) > 0) {
    return "The cause lies with another job, whose failure cancelled this; explain the whole run.";
  }
  if (explanation.total == 0) {
    if (!run.completed()) return "The run has no jobs yet.";
    if (run.conclusion == "startup_failure")
      return "The change is to blame: the run failed to start, most often for an error in its workflow file.";
    return fmt::format("No runner was involved: the run ended as {} with no jobs.", run.conclusion);
  }
  const auto ended = std::ranges::count_if(
      explanation.jobs, [](const ExplainedJob& each) { return each.job->status == fleet::JobStatus::completed; });
  if (ended > 0)
    return fmt::format("Nobody is to blame: {} cancelled, and none failed.", count_of(ended, "job was", "jobs were"));
  if (explanation.jobs.empty() && explanation.running == 0) {
    return run.attempt > 1 ? fmt::format("Nothing failed in attempt {}; add /attempts/{} for the one before.",
                                         run.attempt, run.attempt - 1)
                           : "Nothing failed.";
  }
  return fmt::format("Nothing has failed so far: {} running and {} waiting.", explanation.running,
                     explanation.jobs.size());
}

std::string verdict_of(const Explanation& explanation, const fleet::Run& run) {
  const std::size_t infrastructure = explanation.count(Blame::infrastructure);
  const std::size_t change = explanation.count(Blame::job);
  const std::size_t unclear = explanation.count(Blame::unknown);
  const std::string rest = unclear == 0 ? "" : fmt::format(" For {} more it is unclear.", unclear);
  const std::string jobs = count_of(explanation.total, "job");
  if (infrastructure > 0 && change > 0) {
    return fmt::format("Both are to blame: the infrastructure for {} of {}, the change for {}.{}", infrastructure, jobs,
                       change, rest);
  }
  if (infrastructure > 0) {
    if (std::ranges::count(explanation.jobs, "no_matching_runner", &ExplainedJob::cause) > 0) {
      return fmt::format("The infrastructure is to blame for {} of {}, unless runs-on is mistyped.{}", infrastructure,
                         jobs, rest);
    }
    return fmt::format("The infrastructure is to blame{}, for {} of {}.{}", unclear == 0 ? ", not the change" : "",
                       infrastructure, jobs, rest);
  }
  if (change > 0)
    return fmt::format("The change is to blame{}, for {} of {}.{}", unclear == 0 ? ", not the infrastructure" : "",
                       change, jobs, rest);
  if (unclear > 0) return fmt::format("It is unclear who is to blame for {} of {}.", unclear, jobs);
  return verdict_without_blame(explanation, run);
}

}  // namespace

std::size_t Explanation::count(Blame blame) const { return std::ranges::count(jobs, blame, &ExplainedJob::blame); }

Explanation explain(const fleet::Survey& survey, const fleet::Run& run) {
  Explanation explanation{.total = run.jobs.size()};
  for (const auto& [_, job] : run.jobs) {
    if (job.status == fleet::JobStatus::completed) {
      if (fleet::did_not_succeed(job)) explanation.jobs.push_back(explain_end(survey.fleet, job));
    } else if (job.status == fleet::JobStatus::running && !fleet::is_ghost(run, job, survey.now)) {
      ++explanation.running;
      // One reading of the flag can be wrong, so it is no proof.
      if (const fleet::Runner* runner = survey.fleet.runner_of(job); runner && runner->offline()) {
        explanation.jobs.push_back(
            {&job, "runner_offline", Blame::unknown, "it is running, but its runner is listed as offline"});
      }
    } else {
      explanation.jobs.push_back(explain_wait(survey, run, job));
    }
  }
  explanation.verdict = verdict_of(explanation, run);
  return explanation;
}

}  // namespace runnerwatch::detect
