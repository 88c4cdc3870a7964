#include "fleet/blame/results.h"

#include "compare/elsewhere.h"

namespace runnerwatch::fleet {
namespace {

using compare::Outcome;

std::uint32_t shortened(std::uint64_t hash) { return static_cast<std::uint32_t>(hash); }

std::optional<Outcome> outcome_of_failure(const judge::Verdict& verdict, const judge::OperatorRules& causes) {
  const judge::Evidence& evidence = verdict.evidence;
  const judge::Clues& clues = evidence.clues;
  if (verdict.cause == "timed_out") return Outcome::timed_out;
  if (verdict.cause == "disk_full") return Outcome::disk_full;
  if (verdict.blame == judge::Blame::job && !judge::built_in(verdict.cause)) return Outcome::own_error;
  if (clues.annotations.shows_a_loss || clues.log.shows_a_loss ||
      !judge::may_be_the_machines_doing(verdict.cause, causes))
    return std::nullopt;
  if (verdict.blame == judge::Blame::infrastructure) return Outcome::machine;
  // A registry's outage is not the pool's, but the way to an action's download can be.
  if (verdict.blame == judge::Blame::external)
    return judge::comes_before_own_steps(evidence.step) ? std::optional(Outcome::machine) : std::nullopt;
  if (evidence.conclusion != "failure") return std::nullopt;
  if (verdict.blame == judge::Blame::job && evidence.shows_an_own_error()) return Outcome::own_error;
  const bool may_be_an_own_error = verdict.blame == judge::Blame::job || verdict.cause == "unknown";
  return may_be_an_own_error && !clues.log.is_known() ? Outcome::unread : Outcome::unexplained;
}

bool is_sound(const Fleet& fleet, const Repo* repo, const Job& job) {
  const RunnerList* list = repo ? fleet.list_holding(*repo, job.runner_name) : nullptr;
  if (!list || list->runners.at(job.runner_name).work.last_success <= job.ended()) return false;
  const auto stood_out = [&](const compare::Faults& faults) {
    return faults.failing && faults.failing->last_bad >= job.ended();
  };
  return !stood_out(fleet.comparison.of_runner(job.pool.scope, job.runner_name)) &&
         !stood_out(fleet.comparison.of_pool(job.pool));
}

}  // namespace

std::optional<compare::Traits> traits_of(const Run& run, const Job& job, const Policy& policy) {
  if (!job.started || job.status != JobStatus::completed) return std::nullopt;
  const std::uint64_t commit = run.commit.empty() ? static_cast<std::uint64_t>(run.id) : stable_hash(run.commit);
  compare::Traits traits{
      .change = shortened(run.is_proposed ? run.branch + static_cast<std::uint64_t>(run.repo) : commit),
      .branch = run.is_proposed ? 0 : shortened(run.branch)};
  if (job.conclusion == "success") return traits;
  if (!did_not_succeed(job)) return std::nullopt;
  const judge::Verdict verdict = judge::judge(evidence_of(run, job), policy.causes);
  const auto outcome = outcome_of_failure(verdict, policy.causes);
  if (!outcome) return std::nullopt;
  const judge::Clues& clues = verdict.evidence.clues;
  // Only its annotations would have told that its runner was lost.
  const bool may_be_lost = job.runner_missing_since < job.ended() || job.failed_step.name.empty();
  if (outcome == Outcome::unread && may_be_lost && !clues.annotations.is_known()) return std::nullopt;
  const bool has_its_own = clues.log.state == judge::Reading::State::read && clues.log.own_error != 0;
  traits.outcome = *outcome;
  traits.step = shortened(stable_hash(job.failed_step.name));
  traits.error = shortened(has_its_own ? clues.log.own_error : clues.annotations.own_error);
  return traits;
}

compare::Result result_of(const Job& job, const compare::Traits& traits) {
  return {traits,
          compare::key_of_pool(job.pool),
          compare::key_of_runner(job.pool.scope, job.runner_name),
          job.id,
          job.run,
          *job.started,
          job.ended()};
}

std::vector<std::uint32_t> bases_of(const RunReport& run, const Repo* repo) {
  if (!run.is_proposed) return {};
  if (run.base != 0) return {shortened(run.base)};
  if (repo && repo->default_branch != 0) return {shortened(repo->default_branch)};
  return {shortened(stable_hash("main")), shortened(stable_hash("master"))};
}

judge::Elsewhere elsewhere_of(const Fleet& fleet, const Run& run, const Job& job, const Neighbours* neighbours) {
  const compare::Results& results = neighbours ? neighbours->results : fleet.results;
  const compare::Kind* kind = job.conclusion == "failure" ? find_in(results.kinds(), job.kind) : nullptr;
  const auto traits = kind ? traits_of(run, job, fleet.policy) : std::nullopt;
  if (!traits) return {};
  const Repo* repo = find_in(fleet.repos, run.repo);
  const auto is_covered = [&](Id other) {
    return (neighbours && neighbours->covered_by.contains(other)) || !covering_kind(fleet, other).empty();
  };
  judge::Elsewhere elsewhere = compare::look_elsewhere(*kind, result_of(job, *traits), bases_of(run, repo), is_covered);
  elsewhere.runner_is_sound = is_sound(fleet, repo, job);
  return elsewhere;
}

}  // namespace runnerwatch::fleet
