#include "detect/unwell.h"

#include <fmt/format.h>

namespace runnerwatch::detect {
namespace {

bool is_since_its_return(const std::optional<compare::Fault>& fault, const fleet::Fleet& fleet,
                         const fleet::RunnerView& view) {
  const fleet::OutOfService* mended = find_in(fleet.drains, view.runner->name);
  return fault && (!mended || !mended->is_in(view.list->owner) || fault->last_bad >= mended->returned_at);
}

// A runner that has had no job since then may well have been mended.
constexpr Duration news_for = one_day;

std::optional<JobRef> ref_to_bad(const fleet::Fleet& fleet, const compare::BadJob& job) {
  if (const fleet::Job* followed = fleet.find_job(job.run, job.id)) return ref_to(fleet, *followed);
  const fleet::Repo* repo = find_in(fleet.repos, job.repo);
  if (!repo) return std::nullopt;
  return JobRef{.id = job.id,
                .run = job.run,
                .repo = repo->name,
                .name = job.name,
                .url = fmt::format("{}/{}/actions/runs/{}/job/{}", fleet.policy.web_url, repo->name, job.run, job.id),
                .failed = true,
                .repo_id = repo->id};
}

bool has_ended_well(const MaybeFault& fault, const Finding& last) {
  return fault && fault->is_over && fault->last_bad >= last.since;
}

}  // namespace

bool is_to_be_told(const MaybeFault& fault, bool is_open, Time now) {
  return fault && !fault->is_over && (is_open || (fault->is_shown && fault->last_bad > now - news_for));
}

std::vector<JobRef> jobs_of(const fleet::Fleet& fleet, const compare::Fault& fault) {
  std::vector<JobRef> jobs;
  for (const compare::BadJob& job : fault.to_blame_for) {
    if (auto ref = ref_to_bad(fleet, job)) jobs.push_back(std::move(*ref));
  }
  return jobs;
}

Clue about_latest(const fleet::Fleet& fleet, const compare::Fault& fault, Clue clue) {
  const fleet::Repo* repo = find_in(fleet.repos, fault.latest.repo);
  // No route could tell whose job it was.
  if (!repo) return clue;
  clue.repo = repo->name;
  clue.job = fault.latest.name;
  return clue;
}

std::vector<Finding> find_unwell_runners(const fleet::Overview& overview, const OpenFindings& open,
                                         std::string_view kind, const FaultsOfRunner& faults,
                                         Clue (*clue_of)(const compare::Faults& all, const compare::Fault& fault)) {
  const fleet::Fleet& fleet = overview.fleet;
  if (fleet.comparison.runners.empty()) return {};
  return find_by_runner(overview, kind, [&](const fleet::RunnerView& view) {
    std::optional<Symptom> symptom;
    const fleet::Runner& runner = *view.runner;
    if (runner.ephemeral) return symptom;
    const compare::Faults& all = fleet.comparison.of_runner(view.list->scope, runner.name);
    for (const auto which : faults) {
      const MaybeFault& fault = all.*which;
      if (!is_since_its_return(fault, fleet, view)) continue;
      const Finding* last = last_finding(open, {std::string(kind), view.list->scope, runner.pool});
      // Half the evidence keeps an incident open, but is no further symptom.
      if (!is_to_be_told(fault, last && last->names(runner.name) && !symptom, overview.now)) continue;
      if (!symptom) symptom = {fault->since, about_latest(fleet, *fault, clue_of(all, *fault))};
      symptom->since = std::min(symptom->since, fault->since);
      for (JobRef& job : jobs_of(fleet, *fault)) {
        job.runner = runner.name;
        if (fault->is_shown || (last && last->has_job(job.id))) symptom->jobs.push_back(std::move(job));
      }
    }
    return symptom;
  });
}

Ending ending_of_unwell_runners(const fleet::Overview& overview, const Finding& last, const FaultsOfRunner& faults) {
  const Runners registered = still_registered(overview, last);
  if (registered.empty()) return {Resolution::runners_removed};
  const auto is_well = [&](const fleet::RunnerView* view) {
    const compare::Faults& all = overview.fleet.comparison.of_runner(view->list->scope, view->runner->name);
    return std::ranges::any_of(faults, [&](auto which) { return has_ended_well(all.*which, last); });
  };
  return {std::ranges::all_of(registered, is_well) ? Resolution::recovered : Resolution::window_passed};
}

Finding finding_of_pool(const fleet::Overview& overview, std::string_view kind, const fleet::ScopedName& pool,
                        const compare::Fault& fault, const Finding* last) {
  Finding finding = pool_finding(overview, kind, pool);
  finding.since = std::min(fault.since, last ? last->since : never);
  for (JobRef& job : jobs_of(overview.fleet, fault)) {
    const bool was_named = last && last->has_job(job.id);
    if (!fault.is_shown && !was_named) continue;
    // The fleet has forgotten it, and with it the runner's name.
    if (job.runner.empty() && was_named)
      job.runner = std::ranges::lower_bound(last->jobs, job.id, {}, &JobRef::id)->runner;
    finding.linked_job = job.url;
    finding.add(std::move(job));
  }
  return finding;
}

Ending ending_of_pool(const MaybeFault& fault, const Finding& last) {
  return {has_ended_well(fault, last) ? Resolution::recovered : Resolution::window_passed};
}

}  // namespace runnerwatch::detect
