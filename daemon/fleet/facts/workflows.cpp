#include "fleet/facts/workflows.h"

#include "fleet/facts/fleet.h"

namespace runnerwatch::fleet {
namespace {

constexpr int runs_that_show_a_hosted_workflow = 3;
// An organisation copies its workflows from one repository to the next.
constexpr int namesakes_that_show_a_hosted_workflow = 5;
constexpr int namesakes_that_outweigh_an_exception = 20;
// A job can be self-hosted on rare occasions alone, such as a release.
constexpr int runs_to_forget_a_self_hosted_job = 200;
constexpr int intervals_between_samples = 2;
constexpr Duration workflows_are_kept_for = 30 * one_day;

bool is_hosted_job(const std::pair<Id, Job>& entry) { return entry.second.hosted; }

Workflow* workflow_of(Fleet& fleet, const Run& run) {
  // A webhook doesn't tell it.
  if (run.workflow == 0) return nullptr;
  Workflow& workflow = fleet.repos.at(run.repo).workflows[run.workflow];
  workflow.file = run.workflow_file;
  workflow.last_seen = std::max(workflow.last_seen, run.created);
  return &workflow;
}

bool has_a_hosted_workflow(const Fleet& fleet, const Run& run) {
  const Repo& repo = fleet.repos.at(run.repo);
  const Workflow* workflow = find_in(repo.workflows, run.workflow);
  const int hosted_runs = workflow ? workflow->hosted_runs : 0;
  if (hosted_runs < 0 || run.workflow == 0) return false;
  if (hosted_runs >= runs_that_show_a_hosted_workflow) return true;
  const SamePathWorkflows* namesakes = find_in(fleet.orgs.at(repo.org_list).namesakes, run.workflow_file);
  return namesakes && namesakes->hosted >= namesakes_that_show_a_hosted_workflow +
                                               namesakes->self_hosted * namesakes_that_outweigh_an_exception;
}

void count_namesakes(Fleet& fleet, Time now) {
  for (auto& [_, org] : fleet.orgs) org.namesakes.clear();
  for (auto& [_, repo] : fleet.repos) {
    if (repo.workflows.empty()) continue;
    std::erase_if(repo.workflows,
                  [&](const auto& each) { return each.second.last_seen < now - workflows_are_kept_for; });
    Org& org = fleet.orgs.at(repo.org_list);
    for (const auto& [id, workflow] : repo.workflows) {
      if (workflow.file == 0) continue;
      SamePathWorkflows& namesakes = org.namesakes[workflow.file];
      namesakes.hosted += workflow.hosted_runs > 0 ? 1 : 0;
      namesakes.self_hosted += workflow.hosted_runs < 0 ? 1 : 0;
    }
  }
}

// Of the workflow that would hide the most, if it had been changed.
void choose_sample(Fleet& fleet, Time now) {
  if (now < fleet.sampled_at + intervals_between_samples * fleet.policy.interval) return;
  fleet.sampled_at = now;
  std::pair<int, Run*> best{-1, nullptr};
  for (auto& [_, run] : fleet.runs) {
    if (run.conclusion != "success" || run.health.last_success || !is_taken_for_hosted(fleet, run)) continue;
    const Workflow* workflow = find_in(fleet.repos.at(run.repo).workflows, run.workflow);
    if (const int unread = workflow ? workflow->unread_runs : 0; unread >= best.first) best = {unread, &run};
  }
  if (best.second) best.second->is_a_sample = true;
}

}  // namespace

int note_self_hosted_job(Fleet& fleet, const Run& run) {
  Workflow* workflow = workflow_of(fleet, run);
  if (!workflow) return 0;
  workflow->hosted_runs = -runs_to_forget_a_self_hosted_job;
  return std::exchange(workflow->unread_runs, 0);
}

void note_read_run(Fleet& fleet, const Run& run) {
  // One that failed lists the jobs that it skipped, but one that was cancelled may not have come to them.
  const bool lists_every_job = run.conclusion == "success" || run.conclusion == "failure";
  if (!lists_every_job || run.jobs.empty() || !std::ranges::all_of(run.jobs, is_hosted_job)) return;
  if (Workflow* workflow = workflow_of(fleet, run)) {
    workflow->hosted_runs = std::min(workflow->hosted_runs + 1, runs_that_show_a_hosted_workflow);
    workflow->unread_runs = 0;
  }
}

void note_unread_run(Fleet& fleet, const Run& run) {
  if (Workflow* workflow = workflow_of(fleet, run)) ++workflow->unread_runs;
}

void review_workflows(Fleet& fleet, Time now) {
  count_namesakes(fleet, now);
  choose_sample(fleet, now);
}

bool has_a_self_hosted_workflow(const Fleet& fleet, const Run& run) {
  const Workflow* workflow = find_in(fleet.repos.at(run.repo).workflows, run.workflow);
  return workflow && workflow->hosted_runs < 0;
}

bool is_taken_for_hosted(const Fleet& fleet, const Run& run) {
  if (run.is_a_sample || !has_a_hosted_workflow(fleet, run)) return false;
  if (!std::ranges::all_of(run.jobs, is_hosted_job)) return false;
  if (run.completed()) return true;
  // A workflow that has just been changed to ask for a label shows itself by a run that doesn't end.
  return run.listed_at - run.created < fleet.policy.shortest(&Thresholds::queue_wait) - 2 * fleet.policy.interval;
}

bool awaits_reading(const Fleet& fleet, const Run& run) {
  return run.completed() && run.jobs_outdated() && !is_told_in_full(run) && !is_taken_for_hosted(fleet, run);
}

}  // namespace runnerwatch::fleet
