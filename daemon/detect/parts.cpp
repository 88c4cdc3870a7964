#include "detect/parts.h"

#include "fleet/blame/verdict.h"

namespace runnerwatch::detect {

std::vector<std::string> names_of(const Runners& runners) {
  return list_of(runners, [](const fleet::RunnerView* view) { return view->runner->name; });
}

std::vector<std::string> titles_of(const fleet::Fleet& fleet, const std::string& scope,
                                   const std::vector<std::string>& pools) {
  return list_of(pools, [&](const std::string& pool) { return fleet::title_of(fleet, {scope, pool}); });
}

Finding pool_finding(const fleet::Overview& overview, std::string_view kind, const fleet::ScopedName& pool) {
  const auto& runners = overview.pools.at(pool).runners;
  return {.key = {std::string(kind), pool.scope, pool.name},
          .pool = pool.name,
          .pool_title = fleet::title_of(overview.fleet, pool),
          .since = overview.now,
          .confirmed_at = overview.now,
          .runners_owner = runners.empty() ? pool.scope : runners.front().list->owner};
}

RunnerRef ref_to(const fleet::RunnerView& view) {
  return {view.runner->name, view.runner->id, view.list->owner, view.runner->ephemeral};
}

RunnerRef ref_to_runner_of(const fleet::Fleet& fleet, const fleet::Job& job) {
  const fleet::RunnerList* list = fleet.list_holding(fleet.repo_of(job), job.runner_name);
  return {job.runner_name, job.runner_id, list ? list->owner : "", job.runner_ephemeral};
}

JobRef ref_to(const fleet::Fleet& fleet, const fleet::Job& job) {
  const fleet::Repo& repo = fleet.repo_of(job);
  const bool is_lost =
      fleet::did_not_succeed(job) && fleet::is_lost(fleet, {fleet::cause_of(fleet, job).value_or("")}, true);
  const bool is_running = job.status == fleet::JobStatus::running;
  return {job.id, job.run, repo.name, job.name, job.url, job.runner_name, is_lost, is_running, repo.id};
}

Clue about(const fleet::Fleet& fleet, const fleet::Job& job, Clue clue) {
  clue.repo = fleet.repo_of(job).name;
  clue.job = job.name;
  return clue;
}

void name_runner(Finding& finding, RunnerRef runner, Time since, Clue clue) {
  // A pool can have runners in several lists.
  if (finding.runners.empty() && !finding.runners_owner.empty() && !runner.list.empty())
    finding.runners_owner = runner.list;
  runner.since = since;
  finding.since = std::min(finding.since, since);
  finding.clues.emplace_back(std::move(clue)).name = runner.name;
  finding.add(std::move(runner));
}

void name_jobs(Finding& finding, const fleet::Fleet& fleet, const std::vector<const fleet::Job*>& jobs) {
  for (const fleet::Job* job : jobs) finding.add(ref_to(fleet, *job));
  if (!jobs.empty()) finding.linked_job = jobs.front()->url;
}

void count_waiting(Finding& finding, const fleet::Fleet& fleet, const fleet::QueueView& queue) {
  const std::string runs_on = fleet::runs_on(*queue.jobs.front());
  std::map<std::string_view, Waiting> by_repo;
  for (const fleet::Job* job : queue.jobs) {
    const std::string& repo = fleet.repo_of(*job).name;
    const auto [entry, is_oldest] = by_repo.try_emplace(repo);
    if (is_oldest) entry->second = {runs_on, repo, 0, job->confirmed_wait(), fleet::is_overdue(fleet, *job)};
    entry->second.jobs += job->stands_for;
  }
  for (auto& [_, waiting] : by_repo) finding.waiting.push_back(std::move(waiting));
}

Runners still_registered(const fleet::Overview& overview, const Finding& finding) {
  Runners found;
  for (const auto& [key, pool] : overview.pools) {
    if (key.scope != finding.key.scope) continue;
    for (const fleet::RunnerView& view : pool.runners) {
      if (finding.names(view.runner->name)) found.push_back(&view);
    }
  }
  return found;
}

bool any_has_unknown_status(const Runners& runners) {
  return std::ranges::count(runners, fleet::RunnerState::unknown, &fleet::RunnerView::state) > 0;
}

Ending ending_for_offline_runners(const fleet::Overview& overview, const Finding& last) {
  std::vector<std::string> back;
  std::vector<std::string> ephemeral;
  for (const fleet::RunnerView* view : still_registered(overview, last)) {
    const fleet::Runner& runner = *view->runner;
    if (runner.online || runner.work.last_work > last.since) {
      back.push_back(runner.name);
    } else if (runner.ephemeral) {
      ephemeral.push_back(runner.name);
    }
  }
  if (!ephemeral.empty()) return {Resolution::unwatched, Ending::Why::were_ephemeral, ephemeral};
  sort_unique(back);
  const bool all_are_back = std::ranges::includes(back, last.runner_names());
  return {all_are_back ? Resolution::recovered : Resolution::runners_removed, Ending::Why::runners_came_or_went, back};
}

std::optional<HostCause> common_cause(const std::vector<RunnerCause>& causes, std::size_t all) {
  std::map<HostCause, std::size_t> counts;
  for (const RunnerCause& each : causes) ++counts[each.cause];
  const auto most = std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; });
  return most != counts.end() && 2 * most->second >= all ? std::optional(most->first) : std::nullopt;
}

void add_host_causes(Finding& finding, const fleet::HostEvidences& evidence) {
  for (const RunnerRef& runner : finding.runners) {
    if (const auto* found = runner.lost ? fleet::evidence_on(evidence, runner.name, *runner.lost) : nullptr)
      finding.host_causes.push_back({runner.name, found->cause, found->node, found->sign});
  }
  if (const auto cause = common_cause(finding.host_causes, finding.runners.size())) finding.cause = name_of(*cause);
}

std::vector<Finding> find_by_runner(const fleet::Overview& overview, std::string_view kind,
                                    const std::function<std::optional<Symptom>(const fleet::RunnerView&)>& examine) {
  std::vector<Finding> findings;
  for (const auto& [name, pool] : overview.pools) {
    std::optional<Finding> finding;
    for (const fleet::RunnerView& view : pool.runners) {
      const auto symptom = examine(view);
      if (!symptom) continue;
      if (!finding) finding = pool_finding(overview, kind, name);
      if (finding->jobs.empty() && !symptom->jobs.empty()) finding->linked_job = symptom->jobs.back().url;
      name_runner(*finding, ref_to(view), symptom->since, symptom->clue);
      for (const JobRef& job : symptom->jobs) finding->add(job);
      finding->machines.add(*view.runner);
    }
    if (finding) findings.push_back(std::move(*finding));
  }
  return findings;
}

std::optional<Cutoff> cutoff_for(const fleet::Fleet& fleet, const fleet::Version& version, bool ephemeral) {
  const fleet::CutoffReport* report = find_in(fleet.versions.cutoffs, version);
  if (!report) return std::nullopt;
  if (ephemeral && report->last_registration.value_or(never) < report->last_job.value_or(never))
    return Cutoff{*report->last_registration, true};
  return report->last_job ? std::optional(Cutoff{*report->last_job}) : std::nullopt;
}

std::optional<Time> passed_cutoff(const fleet::Overview& overview, const std::optional<fleet::Version>& version,
                                  bool ephemeral) {
  const auto cutoff = version ? cutoff_for(overview.fleet, *version, ephemeral) : std::nullopt;
  if (!cutoff || cutoff->at > overview.now + overview.fleet.github_clock_lead) return std::nullopt;
  return cutoff->at;
}

Key key_of_github(const fleet::Fleet& fleet) {
  const std::string& url = fleet.policy.web_url;
  return {"github_degraded", url.substr(url.rfind('/') + 1)};
}

}  // namespace runnerwatch::detect
