#include "detect/explanation.h"

#include "detect/parts.h"
#include "fleet/blame/neighbours.h"
#include "fleet/blame/verdict.h"

namespace runnerwatch::detect {
namespace {

using fleet::Job;
using judge::Blame;

ExplainedJob explain_end(const fleet::Fleet& fleet, const fleet::Run& run, const Job& job,
                         const fleet::Neighbours* neighbours, const fleet::HostEvidences& evidence) {
  ExplainedJob explained{&job, fleet::verdict_on(fleet, run, job, neighbours)};
  const judge::Verdict& verdict = explained.verdict;
  const Duration waited = job.ended() - job.queued_at;
  const bool was_called_off = judge::cause_named(verdict.cause, fleet.policy.causes).blame == Blame::none;
  if (!job.started && was_called_off && waited > fleet.thresholds(job).queue_wait) explained.waited_in_vain = waited;
  if (may_show_on_its_machine(job, verdict))
    explained.machine = fleet::evidence_on(evidence, job.runner_name, fleet::window_of_lost_job(fleet.policy, job));
  return explained;
}

ExplainedJob state_of(const Job& job, const char* cause, Blame blame) {
  return {&job, {cause, blame, blame != Blame::unknown}};
}

ExplainedJob explain_wait(const fleet::Overview& overview, const fleet::GatheredRuns& gathered, const Job& job) {
  if (job.hosted) return state_of(job, "hosted", Blame::none);
  auto queue = why_waiting_so_far(overview, job, gathered.precedent_for(job));
  if (!queue) return state_of(job, "unknown", Blame::unknown);
  // A short wait is nobody's fault yet.
  const bool overdue = job.confirmed_wait() >= overview.fleet.thresholds(job).queue_wait;
  const bool is_known = queue->cause != "unknown";
  const Blame if_overdue = is_known ? Blame::infrastructure : Blame::unknown;
  return {&job, {queue->cause, overdue ? if_overdue : Blame::none, is_known}, queue};
}

void add_unfinished(Explanation& explanation, const fleet::Overview& overview, const fleet::GatheredRuns& gathered,
                    const fleet::Run& run, const Job& job) {
  const fleet::Run* followed = find_in(overview.fleet.runs, run.id);
  const Job* live = followed ? find_in(followed->jobs, job.id) : nullptr;
  auto& jobs = explanation.jobs;
  if (live ? fleet::is_ghost(*followed, *live, overview.now) : run.completed() || job.attempt < run.attempt) {
    jobs.push_back(state_of(job, "ghost", Blame::infrastructure));
  } else if (!live || live->status >= fleet::JobStatus::running) {
    ++explanation.running;
    // One reading of the flag can be wrong, so it is no proof.
    if (const fleet::Runner* runner = live ? overview.fleet.runner_of(*live) : nullptr; runner && runner->offline())
      jobs.push_back(state_of(*live, "runner_offline", Blame::unknown));
  } else if (live->status == fleet::JobStatus::held) {
    jobs.emplace_back(state_of(*live, "held", Blame::none)).hold = find_in(gathered.holds, run.id);
  } else if (live->held_by_matrix) {
    jobs.push_back(state_of(*live, "held", Blame::none));
    jobs.back().verdict.is_sure = false;
  } else {
    jobs.push_back(explain_wait(overview, gathered, *live));
  }
}

}  // namespace

bool may_show_on_its_machine(const Job& job, const judge::Verdict& verdict) {
  return job.started && !fleet::ran_on_standard_hosted_runner(job) &&
         (judge::is_loss_of_runner(verdict.cause) || verdict.cause == "killed");
}

std::size_t Explanation::count(Blame blame) const {
  return std::ranges::count(jobs, blame, [](const ExplainedJob& each) { return each.verdict.blame; });
}

Explanation explain(const fleet::Overview& overview, const fleet::GatheredRuns& gathered,
                    const fleet::HostEvidences& evidence) {
  Explanation explanation;
  const auto neighbours = fleet::neighbours_in(gathered, overview.fleet.policy);
  for (const auto& [_, run] : gathered.runs) {
    for (const auto& [id, job] : run.jobs) {
      if (!gathered.asks_about(run, job)) continue;
      ++explanation.total;
      if (job.status != fleet::JobStatus::completed) add_unfinished(explanation, overview, gathered, run, job);
      if (fleet::did_not_succeed(job))
        explanation.jobs.push_back(
            explain_end(overview.fleet, run, job, neighbours ? &*neighbours : nullptr, evidence));
    }
  }
  return explanation;
}

}  // namespace runnerwatch::detect
