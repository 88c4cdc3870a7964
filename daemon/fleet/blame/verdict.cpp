#include "fleet/blame/verdict.h"

#include "fleet/blame/results.h"

namespace runnerwatch::fleet {
namespace {

// Jobs of one name in one attempt can't be told apart.
int attempt_that_passed(const Run& run, const Job& job) {
  int passed = 0;
  std::map<int, int> namesakes;
  for (const auto& [_, other] : run.jobs) {
    if (other.name != job.name) continue;
    if (++namesakes[other.attempt] > 1) return 0;
    if (other.conclusion == "success" && passed == 0) passed = other.attempt;
  }
  return passed;
}

bool is_unusual(const Fleet& fleet, const ScopedName& pool, Duration wait) {
  const Duration* usual = find_in(fleet.usual.longest_waits, pool);
  const Duration limit = unusual_wait(fleet.policy.thresholds(pool), usual ? *usual : 0s);
  // The report's sums know a wait only by the minutes that it began.
  return wait > (limit < 1min ? limit : std::chrono::ceil<std::chrono::minutes>(limit));
}

}  // namespace

std::string_view covering_kind(const Fleet& fleet, Id job) {
  for (const auto& [_, org] : fleet.orgs) {
    if (const std::string* kind = find_in(org.covered_jobs, job)) return *kind;
  }
  return "";
}

judge::Evidence evidence_of(const Run& run, const Job& job) {
  const judge::Clues* clues = find_in(run.clues, job.id);
  const bool is_of_last_attempt = run.completed() && run.attempt == job.attempt;
  return {job.conclusion, job.started.has_value(), job.failed_step.name, clues ? *clues : judge::Clues{},
          is_of_last_attempt ? std::string_view(run.conclusion) : ""};
}

judge::Verdict verdict_on(const Fleet& fleet, const Run& run, const Job& job, const Neighbours* neighbours) {
  judge::Evidence evidence = evidence_of(run, job);
  const std::string_view* covered_by = neighbours ? find_in(neighbours->covered_by, job.id) : nullptr;
  evidence.covered_by = covered_by ? *covered_by : covering_kind(fleet, job.id);
  evidence.waited_unusually_long = !job.started && is_unusual(fleet, job.pool, job.ended() - job.queued_at);
  evidence.elsewhere = elsewhere_of(fleet, run, job, neighbours);
  if (run.jobs.rbegin()->second.attempt > 1) evidence.passed_in_attempt = attempt_that_passed(run, job);
  return judge::judge(std::move(evidence), fleet.policy.causes);
}

std::optional<std::string> cause_of(const Fleet& fleet, const Job& job) {
  const Run& run = fleet.runs.at(job.run);
  return run.clues.contains(job.id) ? verdict_on(fleet, run, job).cause : job.cause;
}

judge::Blame blame_for(const Fleet& fleet, const FailedJob& job) {
  return judge::blame_of_cause(job.cause, job.unserved > 0s && is_unusual(fleet, job.pool, job.unserved),
                               fleet.policy.causes);
}

bool is_lost(const Fleet& fleet, const FailedJob& job, bool is_in_an_incident) {
  if (job.cause.empty() || job.cause == "unknown") return is_in_an_incident;
  return blame_for(fleet, job) == judge::Blame::infrastructure;
}

Fleet copy_for_blaming(const Fleet& fleet) {
  Fleet copy;
  copy.policy = fleet.policy;
  copy.usual.longest_waits = fleet.usual.longest_waits;
  return copy;
}

judge::Clues clues_in(const std::vector<judge::Annotation>* annotations, const Job& job, const Policy& policy) {
  const bool ran_and_failed = job.started && job.conclusion == "failure";
  return judge::read_annotations(annotations, job.failed_step, ran_and_failed, policy.causes);
}

}  // namespace runnerwatch::fleet
