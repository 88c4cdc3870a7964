#include "fleet/observe/observer.h"

namespace runnerwatch::fleet {
namespace {

// A label that looks hosted rules nothing out: the repository's own runner may have it.
bool suggests_own_runners(const Fleet& fleet, const Run& run, const Job& job, Time now) {
  const Duration interval = fleet.policy.interval;
  if (job.status == JobStatus::queued) return will_need_a_cause(fleet, run, job, now);
  if (!job.started || job.runner_listed || job.copy || ran_on_standard_hosted_runner(job)) return false;
  const Repo& repo = fleet.repos.at(run.repo);
  if (!job.runner_ephemeral) return !fleet.list_holding(repo, job.runner_name);
  // An ephemeral runner can come and go between listings, unless it was at work before and after one.
  const Time listed_at =
      fleet.lists.at(is_enterprise(job.pool.scope) ? job.pool.scope : repo.org_list).health.read_at();
  return job.status == JobStatus::running && *job.started + interval < listed_at &&
         job.seen_at + interval > listed_at && !fleet.list_holding(repo, job.runner_name);
}

void note_needed_groups(Fleet& fleet, Time now) {
  std::set<std::string> with_long_waits;
  for (const auto& [_, run] : fleet.runs) {
    for (const auto& [id, job] : run.jobs) {
      if (will_need_a_cause(fleet, run, job, now) && !is_hosted(fleet, fleet.repo_of(job), job))
        with_long_waits.insert(fleet.repo_of(job).org_list);
    }
  }
  for (auto& [name, org] : fleet.orgs) {
    const bool wanted = with_long_waits.contains(name);
    if (!std::exchange(org.groups_wanted, wanted) || wanted) continue;
    // The next long wait must not be judged by old rules.
    org.groups.clear();
    org.groups_health = {};
  }
}

std::set<Version> versions_in_use(const Fleet& fleet) {
  std::set<Version> versions;
  for (const auto& [_, list] : fleet.lists) {
    for (const auto& [name, runner] : list.runners) {
      if (runner.version) versions.insert(*runner.version);
    }
  }
  for (const auto& [_, run] : fleet.runs) {
    for (const auto& [id, job] : run.jobs) {
      if (job.runner_version) versions.insert(*job.runner_version);
    }
  }
  for (const auto& [_, pool] : fleet.pools) {
    if (pool.image_version && pool.is_autoscaled()) versions.insert(*pool.image_version);
  }
  return versions;
}

}  // namespace

void Observer::note_needed_lists(Time now) {
  for (auto& [_, list] : fleet_.lists) list.suggested = false;
  const auto suggest_own_runners = [&](const Repo& repo) {
    expect_own_runners(repo);
    if (RunnerList* list = find_in(fleet_.lists, repo.own_list)) list->suggested = true;
  };
  const auto reads_all = [](const auto& rule) { return rule.second.own_runners == true; };
  if (std::ranges::any_of(fleet_.policy.repo_rules, reads_all)) {
    for (const auto& [_, repo] : fleet_.repos) {
      if (fleet_.policy.reads_own_runners(repo.scope) == true) suggest_own_runners(repo);
    }
  }
  for (const auto& followed : fleet_.runs) {
    const Run& run = followed.second;
    const auto suggests = [&](const auto& entry) { return suggests_own_runners(fleet_, run, entry.second, now); };
    if (std::ranges::any_of(run.jobs, suggests)) suggest_own_runners(fleet_.repos.at(run.repo));
  }
}

// A user's runners can be seen if those of the repositories that have some can, and not every list is refused.
void Observer::sum_up_lists_of_user(const RunnerList& placeholder, Time now) {
  const Health& repositories = fleet_.scopes.at(placeholder.scope).repositories;
  const Failure* failure = repositories.last_success || !repositories.failure ? nullptr : &*repositories.failure;
  const Failure* any_failure = nullptr;
  bool any_read = false;
  bool all_tried = repositories.tried();
  for (const auto& [_, list] : fleet_.lists) {
    if (list.scope != placeholder.scope || list.is_placeholder) continue;
    all_tried = all_tried && list.health.tried();
    any_read = any_read || list.health.up();
    if (list.health.failure) any_failure = &*list.health.failure;
    if (list.health.failure && !list.runners.empty()) failure = any_failure;
  }
  if (!failure && !any_read) failure = any_failure;
  if (failure) {
    take_failure_of_runners(placeholder, *failure, now);
  } else if (all_tried || placeholder.health.tried()) {
    take_runners(placeholder, {}, now);
  }
}

void Observer::note_needs(Time now) {
  note_needed_lists(now);
  for (auto& [_, list] : fleet_.lists) {
    if (list.is_placeholder) sum_up_lists_of_user(list, now);
  }
  note_needed_groups(fleet_, now);
  for (const auto& [_, run] : fleet_.runs) {
    if (now >= fleet_.repos.at(run.repo).annotations_refused_until) continue;
    for (const auto& [id, job] : run.jobs) do_without_annotations(job, now);
  }
  choose_logs(now);
  fleet_.versions.in_use = versions_in_use(fleet_);
  const auto is_out_of_use = [&](const auto& entry) { return !fleet_.versions.in_use.contains(entry.first); };
  std::erase_if(fleet_.versions.cutoffs, is_out_of_use);
  std::erase_if(fleet_.versions.cutoff_reads, is_out_of_use);
}

}  // namespace runnerwatch::fleet
