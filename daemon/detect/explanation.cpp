#include "detect/explanation.h"

#include <fmt/format.h>

#include "base/collections.h"
#include "base/text.h"
#include "detect/describe.h"
#include "text/host_causes.h"
#include "fleet/blame/neighbours.h"
#include "detect/queue_cause.h"
#include "text/explanation.h"
#include "fleet/blame/verdict.h"

namespace runnerwatch::detect {
namespace {

using fleet::Job;
using judge::Blame;

ExplainedJob explain_end(const fleet::Fleet& fleet, const fleet::Run& run, const Job& job, std::string_view covered_by,
                         const fleet::HostEvidences& evidence) {
  if (covered_by.empty()) covered_by = fleet::covering_kind(fleet, job.id);
  judge::Verdict verdict = fleet::verdict_on(run, job, covered_by, fleet.policy);
  const Duration waited = job.ended() - job.queued_at;
  if (!job.started && verdict.blame == Blame::none && waited > fleet.thresholds(job).queue_wait) {
    verdict.meaning = fmt::format("it waited {} without starting, then {}", describe(waited), verdict.meaning);
    verdict.reasons.push_back(fmt::format("It had waited {} for a runner.", describe(waited)));
    // The cancellation only hid that no runner came.
    const fleet::Repo* repo = find_in(fleet.repos, run.repo);
    const auto usual = repo ? fleet::usual_of(fleet, repo->scope, job.labels).longest : std::nullopt;
    if (verdict.cause == "superseded" && waited > fleet::unusual_wait(fleet.thresholds(job), usual))
      verdict.blame = Blame::infrastructure;
  }
  const fleet::HostEvidence* shown =
      may_show_on_its_machine(job, verdict)
          ? fleet::evidence_on(evidence, job.runner_name, fleet::window_of_lost_job(fleet.policy, job))
          : nullptr;
  if (!shown) return {&job, std::move(verdict)};
  verdict.reasons.push_back(
      fmt::format("The cause on its runner's machine: {}. {}", name_of(shown->cause), shown->detail));
  verdict.advice = fmt::format("{} Then re-run the job.", remedy_for(shown->cause));
  return {.job = &job, .verdict = std::move(verdict), .host_cause = shown->cause};
}

ExplainedJob state_of(const Job& job, const char* cause, Blame blame, std::string meaning) {
  std::string sentence = meaning + ".";
  sentence.front() = static_cast<char>(std::toupper(sentence.front()));
  return {&job, {cause, blame, std::move(meaning), "", blame != Blame::unknown, {std::move(sentence)}}};
}

ExplainedJob explain_wait(const fleet::Survey& survey, const fleet::Dossier& dossier, const Job& job) {
  if (job.hosted) return state_of(job, "hosted", Blame::none, "it waits for a runner that isn't yours");
  auto queue = why_waiting_so_far(survey, job, dossier.precedent_for(job));
  if (!queue) return state_of(job, "unknown", Blame::unknown, "it waits, and its runners weren't read");
  // A short wait is nobody's fault yet.
  const bool overdue = job.confirmed_wait() >= survey.fleet.thresholds(job).queue_wait;
  const bool is_known = queue->cause != "unknown";
  const Blame if_overdue = is_known ? Blame::infrastructure : Blame::unknown;
  return {&job,
          {queue->cause, overdue ? if_overdue : Blame::none, "it waits: " + queue->reason, queue->advice, is_known,
           queue->evidence},
          queue->may_be_a_typo};
}

void add_unfinished(Explanation& explanation, const fleet::Survey& survey, const fleet::Dossier& dossier,
                    const fleet::Run& run, const Job& job) {
  const fleet::Run* followed = find_in(survey.fleet.runs, run.id);
  const Job* live = followed ? find_in(followed->jobs, job.id) : nullptr;
  auto& jobs = explanation.jobs;
  if (live ? fleet::is_ghost(*followed, *live, survey.now) : run.completed() || job.attempt < run.attempt) {
    jobs.push_back(
        state_of(job, "ghost", Blame::infrastructure, "GitHub lists it as unfinished, but never will finish it"));
  } else if (!live || live->status >= fleet::JobStatus::running) {
    ++explanation.running;
    // One reading of the flag can be wrong, so it is no proof.
    if (const fleet::Runner* runner = live ? survey.fleet.runner_of(*live) : nullptr; runner && runner->offline())
      jobs.push_back(
          state_of(*live, "runner_offline", Blame::unknown, "it is running, but its runner is listed as offline"));
  } else if (live->status == fleet::JobStatus::held) {
    const fleet::Hold* hold = find_in(dossier.holds, run.id);
    jobs.push_back(state_of(*live, "held", Blame::none,
                            hold ? "it is " + hold_in_words(*hold) : "it waits for an approval or for another run"));
  } else if (live->held_by_matrix) {
    jobs.push_back(
        state_of(*live, "held", Blame::none,
                 "other legs of its matrix run while there is room for it, so max-parallel probably holds it back"));
    jobs.back().verdict.is_sure = false;
  } else {
    jobs.push_back(explain_wait(survey, dossier, *live));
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

Explanation explain(const fleet::Survey& survey, const fleet::Dossier& dossier, const fleet::HostEvidences& evidence) {
  Explanation explanation;
  auto covered = covered_by_neighbours(dossier, survey.fleet.policy);
  for (const auto& [_, run] : dossier.runs) {
    for (const auto& [id, job] : run.jobs) {
      if (!dossier.asks_about(run, job)) continue;
      ++explanation.total;
      if (job.status != fleet::JobStatus::completed) add_unfinished(explanation, survey, dossier, run, job);
      if (fleet::did_not_succeed(job))
        explanation.jobs.push_back(explain_end(survey.fleet, run, job, covered[id], evidence));
    }
  }
  explanation.verdict = verdict_line(explanation, dossier);
  return explanation;
}

}  // namespace runnerwatch::detect
