#include "fleet/blame/verdict.h"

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

judge::Verdict verdict_on(const Fleet& fleet, const Run& run, const Job& job, std::string_view covered_by) {
  judge::Evidence evidence = evidence_of(run, job);
  evidence.covered_by = covered_by.empty() ? covering_kind(fleet, job.id) : covered_by;
  if (run.jobs.rbegin()->second.attempt > 1) evidence.passed_in_attempt = attempt_that_passed(run, job);
  return judge::judge(std::move(evidence), fleet.policy.causes);
}

std::optional<std::string> cause_of(const Fleet& fleet, const Job& job) {
  const Run& run = fleet.runs.at(job.run);
  return run.clues.contains(job.id) ? verdict_on(fleet, run, job).cause : job.cause;
}

bool is_lost(const std::optional<std::string>& cause, bool is_in_an_incident, const judge::OperatorRules& causes) {
  if (cause.value_or("unknown") == "unknown") return is_in_an_incident;
  return judge::cause_named(*cause, causes).blame == judge::Blame::infrastructure;
}

bool peers_pass(const Fleet& fleet, JobKindKey kind, const std::string& runner_name) {
  const JobKind* known = find_in(fleet.job_kinds, kind);
  return known && known->latest.at(known->latest.front().runner == runner_name ? 1 : 0).passed;
}

judge::Outcome outcome_of(const Run& run, const Job& job, const Policy& policy) {
  using enum judge::Outcome::Result;
  judge::Outcome outcome{job.id, job.run, run.repo, job.kind, job.runner_name, *job.started};
  if (job.status != JobStatus::completed || job.awaits_diagnosis) return outcome;
  outcome.result = job.conclusion == "success" ? passed : no_proof;
  if (job.conclusion != "failure" || !may_be_the_runners_doing(job, policy)) return outcome;
  const judge::Blame blame = judge::cause_named(*job.cause, policy.causes).blame;
  outcome.before_own_steps = judge::comes_before_own_steps(job.failed_step.name) && blame != judge::Blame::job;
  // A registry's outage is not the pool's, and full disks have an incident of their own.
  if ((blame == judge::Blame::external && !outcome.before_own_steps) || job.cause == "disk_full") return outcome;
  outcome.result = failed;
  outcome.points_away_from_change = blame != judge::Blame::unknown;
  if (const judge::Clues* clues = find_in(run.clues, job.id)) outcome.own_error = clues->log.own_error;
  outcome.change = run.commit.empty() ? static_cast<std::uint64_t>(run.id) : stable_hash(run.commit);
  return outcome;
}

judge::Clues clues_in(const std::vector<judge::Annotation>* annotations, const Job& job, const Policy& policy) {
  const bool ran_and_failed = job.started && job.conclusion == "failure";
  return judge::read_annotations(annotations, job.failed_step, ran_and_failed, policy.causes);
}

}  // namespace runnerwatch::fleet
