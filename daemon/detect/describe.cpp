#include "detect/describe.h"

#include <fmt/format.h>

#include "base/collections.h"
#include "base/text.h"
#include "fleet/blame/verdict.h"
#include "fleet/facts/titles.h"

namespace runnerwatch::detect {

std::string short_name(const std::string& name) { return shorten(name, 100); }

std::string pool_in_words(const fleet::Fleet& fleet, const fleet::ScopedName& pool) {
  return short_name(fleet::title_of(fleet, pool));
}

std::string pool_in_words(const Finding& finding) {
  return short_name(finding.pool_title.empty() ? finding.pool : finding.pool_title);
}

std::string pools_in_words(const fleet::Fleet& fleet, const std::string& scope, std::vector<std::string> pools) {
  for (std::string& pool : pools) pool = pool_in_words(fleet, {scope, pool});
  return name_some(pools, 3);
}

std::string place_and_runners(const Finding& finding, std::size_t shown) {
  const std::string names = name_some(finding.runner_names(), shown);
  return names == finding.pool_title ? ": " + names : fmt::format(" in {}: {}", pool_in_words(finding), names);
}

Link runners_link(const fleet::Fleet& fleet, const std::string& owner) {
  if (holds(fleet.policy.users, owner))
    return {"Repositories", fmt::format("{}/{}?tab=repositories", fleet.policy.web_url, owner)};
  const std::string_view section = contains(owner, "/") ? "" : "organizations/";
  return {"Runners", fmt::format("{}/{}{}/settings/actions/runners", fleet.policy.web_url, section, owner)};
}

Finding pool_finding(const fleet::Survey& survey, std::string_view kind, const fleet::ScopedName& pool,
                     std::string_view what) {
  const auto& runners = survey.pools.at(pool).runners;
  return {.key = {std::string(kind), pool.scope, pool.name},
          .pool = pool.name,
          .pool_title = fleet::title_of(survey.fleet, pool),
          .title = fmt::format("{} in {}", what, pool_in_words(survey.fleet, pool)),
          .links = {runners_link(survey.fleet, runners.empty() ? pool.scope : runners.front().list->owner)},
          .since = survey.now,
          .confirmed_at = survey.now};
}

RunnerRef ref_to(const fleet::RunnerView& view) {
  return {view.runner->name, view.runner->id, view.list->owner, view.runner->ephemeral};
}

RunnerRef ref_to_runner_of(const fleet::Fleet& fleet, const fleet::Job& job) {
  const fleet::RunnerList* list = fleet.list_holding(fleet.repo_of(job), job.runner_name);
  return {job.runner_name, job.runner_id, list ? list->owner : "", job.runner_ephemeral};
}

JobRef ref_to(const fleet::Fleet& fleet, const fleet::Job& job) {
  const bool is_lost = fleet::did_not_succeed(job) &&
                       (job.cause.value_or("unknown") == "unknown" || !fleet::covering_kind(fleet, job.id).empty() ||
                        judge::cause_named(*job.cause, fleet.policy.causes).blame == judge::Blame::infrastructure);
  return {job.id,
          job.run,
          fleet.repo_of(job).name,
          job.name,
          job.url,
          job.runner_name,
          is_lost,
          job.status == fleet::JobStatus::running};
}

void name_runner(Finding& finding, RunnerRef runner, Time since, std::string_view evidence) {
  finding.since = std::min(finding.since, since);
  finding.evidence.push_back(fmt::format("{} {}.", short_name(runner.name), evidence));
  finding.add(std::move(runner));
}

void name_jobs(Finding& finding, const fleet::Fleet& fleet, const std::vector<const fleet::Job*>& jobs,
               const std::string& link_title) {
  for (const fleet::Job* job : jobs) finding.add(ref_to(fleet, *job));
  if (!jobs.empty() && !jobs.front()->url.empty()) {
    finding.links.insert(finding.links.begin(), {link_title, jobs.front()->url});
  }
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

std::string job_and_repo(const fleet::Fleet& fleet, const fleet::Job& job) {
  return fmt::format("\"{}\" in {}", short_name(job.name), fleet.repo_of(job).name);
}

std::vector<const fleet::RunnerView*> still_registered(const fleet::Survey& survey, const Finding& finding) {
  std::vector<const fleet::RunnerView*> found;
  for (const auto& [key, pool] : survey.pools) {
    if (key.scope != finding.key.scope) continue;
    for (const fleet::RunnerView& view : pool.runners) {
      if (finding.names(view.runner->name)) found.push_back(&view);
    }
  }
  return found;
}

bool any_has_unknown_status(const std::vector<const fleet::RunnerView*>& runners) {
  return std::ranges::count(runners, fleet::RunnerState::unknown, &fleet::RunnerView::state) > 0;
}

Ending ending_for_offline_runners(const fleet::Survey& survey, const Finding& last) {
  std::vector<std::string> back;
  std::vector<std::string> ephemeral;
  for (const fleet::RunnerView* view : still_registered(survey, last)) {
    const fleet::Runner& runner = *view->runner;
    if (runner.online || runner.work.last_work > last.since) {
      back.push_back(runner.name);
    } else if (runner.ephemeral) {
      ephemeral.push_back(runner.name);
    }
  }
  if (!ephemeral.empty()) {
    return {
        Resolution::unwatched,
        fmt::format("{} turned out to be an autoscaler's, whose idle machines may go offline.", name_some(ephemeral))};
  }
  sort_unique(back);
  std::vector<std::string> gone;
  std::ranges::set_difference(last.runner_names(), back, std::back_inserter(gone));

  const std::string returned = fmt::format("{} {} online.", name_some(back), back.size() == 1 ? "is" : "are");
  if (gone.empty()) return {Resolution::recovered, returned};
  const std::string removed = fmt::format("{} left the pool without coming back.", name_some(gone));
  return {Resolution::runners_removed, back.empty() ? removed : removed + " " + returned};
}

}  // namespace runnerwatch::detect
