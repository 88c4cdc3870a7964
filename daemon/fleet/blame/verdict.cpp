#include "fleet/blame/verdict.h"

#include "base/collections.h"
#include "base/text.h"
#include "fleet/observe/observer.h"
#include "judge/sample.h"

namespace runnerwatch::fleet {
namespace {

// For so long a log is waited for, and a sample speaks for like failures.
constexpr int intervals_for_a_log = 10;
constexpr judge::Samples samples{.that_agree = 5, .at_most = 15};
constexpr std::size_t most_covered_jobs = 5000;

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

void note_own_cause(Fleet& fleet, const Run& run, Job& job) {
  const judge::Evidence evidence = evidence_of(run, job);
  job.cause = judge::judge(evidence, fleet.policy.causes).cause;
  job.runner_lost = evidence.clues.annotations.shows_a_loss || evidence.clues.log.shows_a_loss;
  add_to_history(fleet, job);
  if (job.started) record_failure(fleet, job);
}

// Only its runner's record is left of it.
void revise_forgotten_job(Fleet& fleet, std::string_view kind, Id job) {
  for (const auto& [_, list] : fleet.lists) {
    for (const auto& [name, runner] : list.runners) {
      const auto failure = std::ranges::find(runner.record.failures, job, &FailedJob::id);
      if (failure == runner.record.failures.end()) continue;
      if (judge::cause_named(failure->cause, fleet.policy.causes).blame != judge::Blame::infrastructure)
        fleet.finished.push_back({.id = job, .cause = std::string(kind), .only_revises_cause = true});
    }
  }
}

}  // namespace

std::optional<VersionWarning> version_warning_in(const std::vector<judge::Annotation>& annotations) {
  for (const judge::Annotation& annotation : annotations) {
    // Tools in a job print versions too, so both halves of the warning must be there.
    const std::string text = lower(annotation.message);
    const auto running = version_after(text, "runner version ");
    const auto latest = version_after(text, "latest version ");
    if (running && latest) return VersionWarning{*running, *latest};
  }
  return std::nullopt;
}

judge::Clues clues_in(const std::vector<judge::Annotation>* annotations, const Job& job, const Policy& policy) {
  const bool ran_and_failed = job.started && job.conclusion == "failure";
  return judge::read_annotations(annotations, job.failed_step, ran_and_failed, policy.causes);
}

void observe_annotations(Fleet& fleet, Job& job, const std::vector<judge::Annotation>* annotations, Time at) {
  if (!job.awaits_diagnosis) return;
  job.awaits_diagnosis = false;
  job.diagnosed_at = at;
  Run& run = fleet.runs.at(job.run);
  judge::Clues& clues = run.clues[job.id] = clues_in(annotations, job, fleet.policy);
  clues.annotations.quote = {};
  note_own_cause(fleet, run, job);
  const auto warning = annotations ? version_warning_in(*annotations) : std::nullopt;
  if (!warning) return;
  observe_runner_version(fleet, job, warning->running);
  // It stands in until GitHub says which is the latest.
  if (!fleet.versions.health.last_success && fleet.versions.latest < warning->latest)
    fleet.versions.latest = warning->latest;
}

void observe_log(Fleet& fleet, Job& job, judge::Reading log) {
  Run& run = fleet.runs.at(job.run);
  log.quote = {};
  run.clues.at(job.id).log = std::move(log);
  note_own_cause(fleet, run, job);
}

void choose_logs(Fleet& fleet, Time now) {
  const Time horizon = now - intervals_for_a_log * fleet.policy.interval;
  std::map<std::pair<ScopedName, std::uint64_t>, std::vector<judge::LikeFailure>> alike;
  std::vector<std::pair<Job*, const judge::Clues*>> awaited;
  for (auto& [_, run] : fleet.runs) {
    for (auto& [id, clues] : run.clues) {
      Job& job = run.jobs.at(id);
      if (job.diagnosed_at < horizon && clues.log.is_pending()) clues.log = {};
      if (job.diagnosed_at >= horizon) alike[{job.pool, clues.likeness}].push_back({run.repo, &clues});
      if (clues.log.is_pending()) awaited.emplace_back(&job, &clues);
    }
  }
  if (awaited.empty()) return;
  for (const auto& [_, group] : alike) judge::sample_logs(group, samples);
  for (const auto& [job, clues] : awaited) {
    if (clues->log.is_known()) note_own_cause(fleet, fleet.runs.at(job->run), *job);
  }
}

void cover_job(Fleet& fleet, const std::string& scope, std::string_view kind, Id run, Id job) {
  Org* org = find_in(fleet.orgs, owner_of(scope));
  if (!org) return;
  auto& covered = org->covered_jobs;
  if (covered.size() == most_covered_jobs && job < covered.begin()->first) return;
  if (!covered.try_emplace(job, kind).second) return;
  if (covered.size() > most_covered_jobs) covered.erase(covered.begin());
  const Run* known = find_in(fleet.runs, run);
  if (const Job* failed = known ? find_in(known->jobs, job) : nullptr) return add_to_history(fleet, *failed);
  revise_forgotten_job(fleet, kind, job);
}

std::string_view covering_kind(const Fleet& fleet, Id job) {
  for (const auto& [_, org] : fleet.orgs) {
    if (const std::string* kind = find_in(org.covered_jobs, job)) return *kind;
  }
  return "";
}

void count_causes(Fleet& fleet) {
  for (auto& [_, run] : fleet.runs) {
    for (const auto& [id, clues] : run.clues) {
      Job& job = run.jobs.at(id);
      if (clues.log.is_pending() || !std::exchange(job.cause_is_uncounted, false)) continue;
      fleet.events.push_back(
          {JobEvent::Kind::diagnosed, job.pool, verdict_on(run, job, covering_kind(fleet, id), fleet.policy).cause});
    }
  }
}

judge::Evidence evidence_of(const Run& run, const Job& job) {
  const judge::Clues* clues = find_in(run.clues, job.id);
  const bool is_of_last_attempt = run.completed() && run.attempt == job.attempt;
  return {job.conclusion, job.started.has_value(), job.failed_step.name, clues ? *clues : judge::Clues{},
          is_of_last_attempt ? std::string_view(run.conclusion) : ""};
}

judge::Verdict verdict_on(const Run& run, const Job& job, std::string_view covered_by, const Policy& policy) {
  judge::Evidence evidence = evidence_of(run, job);
  evidence.covered_by = covered_by;
  if (run.jobs.rbegin()->second.attempt > 1) evidence.passed_in_attempt = attempt_that_passed(run, job);
  return judge::judge(evidence, policy.causes);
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

}  // namespace runnerwatch::fleet
