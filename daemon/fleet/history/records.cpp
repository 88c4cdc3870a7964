#include "fleet/history/records.h"

#include "fleet/blame/results.h"
#include "fleet/blame/verdict.h"

namespace runnerwatch::fleet {

namespace {

Time stops_filled_from(const Fleet& fleet, const Repo& repo) {
  const Unfilled& unfilled = repo.unfilled;
  if (fleet.policy.fill_history == 0s || !repo.health.up()) return never;
  return std::max(unfilled.without_breaks_from, unfilled.remains() ? unfilled.to - fleet.github_clock_lead : long_ago);
}

}  // namespace

JobRecord record_of(const Repo& repo, const Run& run, const Job& job, std::optional<std::string> cause) {
  return {job.id,
          job.pool,
          runs_on(job),
          repo.name,
          job.queued_at,
          job.started,
          job.ended(),
          job.conclusion,
          std::move(cause),
          job.runner_name,
          job.name,
          run.workflow_name.empty() ? job.workflow : run.workflow_name,  // Either can lack it.
          job.run,
          job.attempt,
          run.commit,
          job.url,
          job.runner_listed && !job.runner_ephemeral,
          false,
          repo.lasting_id()};
}

JobRecord record_of_past_job(const Fleet& fleet, const Run& run, const Job& job) {
  std::optional<std::string> cause;
  if (run.clues.contains(job.id)) {
    const judge::Verdict verdict = verdict_on(fleet, run, job);
    const bool is_cleared = verdict.blame == judge::Blame::infrastructure || verdict.blame == judge::Blame::external;
    if ((is_cleared || verdict.blame == judge::Blame::none) && verdict.is_sure) cause = verdict.cause;
  }
  JobRecord record = record_of(fleet.repos.at(run.repo), run, job, std::move(cause));
  record.traits = traits_of(run, job, fleet.policy);
  return record;
}

std::map<std::string, Filling> fillings(const Fleet& fleet) {
  std::map<std::string, Filling> found;
  std::map<std::string, Time> oldest_runs;
  for (const auto& [_, repo] : fleet.repos) {
    Filling& filling = found[repo.scope];
    filling.unread_runs += repo.unfilled.unread_runs;
    Time& oldest = oldest_runs.try_emplace(repo.scope, never).first->second;
    oldest = std::min(oldest, repo.unfilled.oldest_run);
    if (const Time from = std::min(repo.unfilled.from, repo.unfilled.history_from); from != never)
      filling.from = std::min(filling.from, from - fleet.github_clock_lead);
    if (!repo.health.refused()) filling.stops_from = std::max(filling.stops_from, stops_filled_from(fleet, repo));
  }
  // A day or more before a scope's oldest run may have been deleted, and must not pass for idle.
  for (const auto& [scope, oldest] : oldest_runs) {
    Time& from = found[scope].from;
    if (oldest != never && from != never && oldest - from >= one_day) from = oldest - fleet.github_clock_lead;
  }
  for (const auto& [_, repo] : fleet.repos) {
    if (repo.health.refused() || (repo.looked_at != never && !repo.unfilled.remains())) continue;
    Filling& filling = found[repo.scope];
    filling.from = repo.looked_at == never ? never : std::max(filling.from, repo.unfilled.to - fleet.github_clock_lead);
    filling.goes_on = fleet.policy.fill_history > 0s;
  }
  return found;
}

std::vector<UnreadRuns> backlog_of(const Fleet& fleet, Time now) {
  std::vector<UnreadRuns> backlog;
  for (const auto& [_, run] : fleet.runs) {
    if (run.changed_at < now - fleet.policy.detect.blind_after && awaits_reading(fleet, run))
      backlog.push_back({fleet.repos.at(run.repo).scope, run.updated});
  }
  return backlog;
}

}  // namespace runnerwatch::fleet
