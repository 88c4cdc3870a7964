#include "fleet/blame/results.h"
#include "fleet/blame/verdict.h"
#include "fleet/observe/observer.h"
#include "judge/sample.h"

namespace runnerwatch::fleet {
namespace {

// For so long a log is waited for, and a sample speaks for like failures.
constexpr int intervals_for_a_log = 10;
constexpr judge::Samples samples{.that_agree = 5, .at_most = 15};
// No job is re-run on the word of another's log.
constexpr judge::Samples samples_for_reruns{samples.that_agree, samples.at_most, 200};
constexpr std::size_t most_covered_jobs = 5000;

// Its result is all that is left of a job that has been forgotten.
bool lacks_a_cause_in_the_fleet(const Fleet& fleet, Id job) {
  return std::ranges::any_of(fleet.results.kinds(), [&](const auto& entry) {
    const auto found = std::ranges::find(entry.second.results, job, &compare::Result::id);
    return found != entry.second.results.end() && found->outcome != compare::Outcome::machine &&
           found->outcome != compare::Outcome::disk_full;
  });
}

}  // namespace

// Whatever new evidence there is, it ends here.
void Observer::revise_verdict(Job& job) {
  const Run& run = fleet_.runs.at(job.run);
  const judge::Clues* clues = find_in(run.clues, job.id);
  if (clues) {
    job.cause = judge::judge(evidence_of(run, job), fleet_.policy.causes).cause;
    job.runner_lost = clues->annotations.shows_a_loss || clues->log.shows_a_loss;
  }
  JobRecord& record = records_.jobs.emplace_back(record_of(fleet_.repo_of(job), run, job, cause_of(fleet_, job)));
  if (job.awaits_diagnosis || (clues && clues->log.is_pending() && fleet_.policy.can_wait())) return;
  record.traits = traits_of(run, job, fleet_.policy);
  note_result(run.repo, record, job.kind);
}

void Observer::take_clues(const Job& failed, judge::Clues clues, Time at) {
  Job& job = own(failed);
  if (std::exchange(job.awaits_diagnosis, false)) job.diagnosed_at = at;
  clues.annotations.quote = clues.log.quote = {};
  fleet_.runs.at(job.run).clues[job.id] = std::move(clues);
  revise_verdict(job);
}

void Observer::do_without_annotations(const Job& job, Time at) {
  if (job.awaits_diagnosis) take_clues(job, clues_in(nullptr, job, fleet_.policy), at);
}

void Observer::take_refusal_of_annotations(const Repo& repo, Time until) {
  own(repo).annotations_refused_until = until;
}

void Observer::choose_logs(Time now) {
  const Time horizon = now - intervals_for_a_log * fleet_.policy.interval;
  std::map<std::pair<ScopedName, std::uint64_t>, std::vector<judge::LikeFailure>> alike;
  std::vector<std::pair<Job*, const judge::Clues*>> awaited;
  for (auto& [_, run] : fleet_.runs) {
    for (auto& [id, clues] : run.clues) {
      Job& job = run.jobs.at(id);
      if (clues.log.is_pending()) awaited.emplace_back(&job, &clues);
      if (job.diagnosed_at < horizon && clues.log.is_pending()) clues.log = {};
      if (job.diagnosed_at >= horizon) alike[{job.pool, clues.likeness}].push_back({run.repo, job.runner_name, &clues});
    }
  }
  if (awaited.empty()) return;
  for (const auto& [_, group] : alike)
    judge::sample_logs(group, fleet_.policy.reruns_lost_jobs ? samples_for_reruns : samples);
  for (const auto& [job, clues] : awaited) {
    if (!clues->log.is_pending()) revise_verdict(*job);
  }
}

void Observer::take_blame(const std::string& scope, std::string_view kind, Id run, Id job) {
  Org* org = find_in(fleet_.orgs, owner_of(scope));
  if (!org) return;
  auto& covered = org->covered_jobs;
  if (covered.size() == most_covered_jobs && job < covered.begin()->first) return;
  if (!covered.try_emplace(job, kind).second) return;
  if (covered.size() > most_covered_jobs) covered.erase(covered.begin());
  if (const Job* failed = fleet_.find_job(run, job)) return revise_verdict(own(*failed));
  if (lacks_a_cause_in_the_fleet(fleet_, job))
    records_.jobs.push_back({.id = job, .cause = std::string(kind), .only_revises_cause = true});
}

std::vector<JobEvent> Observer::take_out_events() {
  for (auto& [_, run] : fleet_.runs) {
    for (const auto& [id, clues] : run.clues) {
      Job& job = run.jobs.at(id);
      if (!clues.log.is_pending() && std::exchange(job.cause_is_uncounted, false))
        events_.push_back({JobEvent::Kind::diagnosed, job.pool, verdict_on(fleet_, run, job).cause});
    }
  }
  return std::exchange(events_, {});
}

}  // namespace runnerwatch::fleet
