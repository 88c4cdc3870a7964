#include <tuple>

#include "fleet/observe/observer.h"

namespace runnerwatch::fleet {
namespace {

bool every_repo_fails(const Fleet& fleet, const std::string& scope) {
  return std::ranges::all_of(
      fleet.repos, [&](const auto& entry) { return entry.second.scope != scope || entry.second.health.failure; });
}

bool worth_following(const Fleet& fleet, const Repo& repo, const RunReport& report, Time at) {
  const Time horizon =
      std::max(fleet.started - fleet.policy.longest(&Thresholds::failure_window), at - fleet.job_memory());
  // A stop is filled in by when runs were created, which a re-run doesn't change.
  const bool was_rerun_unseen =
      report.attempt > 1 && report.created < repo.looked_at && report.updated > repo.looked_at;
  return !report.completed() || report.updated >= horizon || was_rerun_unseen;
}

// A repository's own runners stay with it when it is renamed or transferred.
void move_own_list(Fleet& fleet, const Repo& before, const Repo& after) {
  const RunnerList* list = find_in(fleet.lists, before.own_list);
  if (!list || !list->on_demand || before.own_list == after.own_list) return;
  auto moved = fleet.lists.extract(before.own_list);
  moved.key() = moved.mapped().owner = after.own_list;
  moved.mapped().scope = after.scope;
  fleet.lists.insert(std::move(moved));
  for (auto& [_, drain] : fleet.drains) {
    if (drain.list == before.own_list) drain.list = after.own_list;
  }
}

// Runs that came and went while nobody looked are too old to be followed, so they are filled in.
void note_break(const Fleet& fleet, Repo& repo, const std::vector<RunReport>& listing, Time at) {
  Unfilled& unfilled = repo.unfilled;
  const Time last_look = std::min(repo.looked_at, at);
  const Time from = std::max(last_look, at - fleet.policy.fill_history);
  if (from > last_look || unfilled.without_breaks_from == never)
    unfilled.without_breaks_from = repo.looked_at == never ? at - fleet.policy.fill_history : from;
  const Time on_github = from + fleet.github_clock_lead;
  if (at - last_look <= fleet.policy.longest(&Thresholds::failure_window) || listing.empty() ||
      listing.front().created < on_github)
    return;
  unfilled.history_from = std::min(unfilled.history_from, unfilled.from);
  unfilled.from = unfilled.remains() ? std::min(unfilled.from, on_github) : on_github;
  unfilled.to = listing.front().created;
}

void adopt(Fleet& fleet, const std::string& org, const RepoReport& report, Time at) {
  Repo named = make_repo(report.id, report.name, org);
  named.first_seen = at;
  Repo& repo = fleet.repos.try_emplace(report.id, named).first->second;
  move_own_list(fleet, repo, named);
  repo.name = named.name;
  repo.scope = named.scope;
  repo.org_list = named.org_list;
  repo.own_list = named.own_list;
  repo.default_branch = report.default_branch;
  repo.absences = 0;
}

}  // namespace

void Observer::record_run(const Repo& repo, const RunReport& run) {
  // A page that an earlier release stored doesn't have all of it.
  if (!run.from_fork) return;
  records_.runs.push_back({run.id,
                           repo.name,
                           run.branch,
                           run.attempt,
                           run.created,
                           run.updated,
                           run.completed(),
                           run.workflow,
                           run.from_fork,
                           {},
                           repo.lasting_id(),
                           run.is_proposed,
                           run.conclusion == "skipped"});
}

void Observer::take_repos(const std::string& org, const std::vector<RepoReport>& listing, Time at) {
  Scope& scope = fleet_.scopes.at(org);
  if (at <= scope.repositories.read_at()) return;
  for (auto& [_, repo] : fleet_.repos) repo.absences += repo.scope == org ? 1 : 0;
  scope.leaves_out_repos = false;
  for (const RepoReport& report : listing) {
    if (!report.can_run_jobs) continue;
    const bool watched = watches_repo(fleet_.policy, org, report.name);
    if (watched) adopt(fleet_, org, report, at);
    scope.leaves_out_repos = scope.leaves_out_repos || !watched;
  }
  // Pages shift, so one absence proves nothing.
  std::erase_if(fleet_.repos, [](const auto& entry) { return entry.second.absences >= 2; });
  std::erase_if(fleet_.runs, [&](const auto& entry) { return !fleet_.repos.contains(entry.second.repo); });
  scope.repositories.succeed(at);
  const bool has_repos =
      std::ranges::any_of(fleet_.repos, [&](const auto& entry) { return entry.second.scope == org; });
  if (has_repos) return;
  if (scope.leaves_out_repos) {
    scope.run_lists.fail({Trouble::not_found, "no repository matches repos.include and repos.exclude",
                          "Correct those globs; they match a repository's name without its owner."},
                         at);
  } else if (!listing.empty()) {
    scope.run_lists.succeed(at);
  } else {
    scope.run_lists.fail({Trouble::forbidden, "the token can see no repository",
                          "Give the token access to the repositories whose jobs use these runners."},
                         at);
  }
}

void Observer::take_identity(const Repo& repo, const RepoReport& report) {
  if (repo.id > 0) return;
  own(repo).github_id = report.id;
  own(repo).github_name = report.name;
  if (report.default_branch != 0) own(repo).default_branch = report.default_branch;
}

void Observer::take_run(const Repo& known, RunReport report, Time at, Time last_look) {
  Repo& repo = own(known);
  if (const auto home = std::exchange(report.home, {})) take_identity(repo, *home);
  const Time github_updated = report.updated;
  report.created -= fleet_.github_clock_lead;
  report.updated -= fleet_.github_clock_lead;
  if (!fleet_.runs.contains(report.id) && !worth_following(fleet_, repo, report, at)) {
    // It came and went while nobody looked.
    if (report.updated > repo.looked_at) record_run(repo, report);
    return;
  }

  const auto [entry, is_new] = fleet_.runs.try_emplace(report.id);
  Run& run = entry->second;
  // Filtered lists lag at times, and show a run as it was.
  const bool is_older =
      at < run.listed_at || std::tie(report.attempt, github_updated) < std::tie(run.attempt, run.github_updated);
  if (is_older && !is_new) return;
  if (!run.from_fork || report.attempt != run.attempt || report.completed() != run.completed())
    record_run(repo, report);
  if (is_new) run.first_seen = at;
  if (is_new || report.attempt > run.attempt) run.hidden_from = std::max(report.created, last_look);
  if (std::tie(report.attempt, report.status, github_updated) !=
      std::tie(run.attempt, run.status, run.github_updated)) {
    run.changed_at = repo.last_change = at;
    if (report.status == "in_progress" || report.conclusion == "success") audit_webhooks(repo, report.updated, at);
  }
  static_cast<RunReport&>(run) = std::move(report);
  run.github_updated = github_updated;
  run.repo = repo.id;
  run.listed_at = at;
}

void Observer::take_runs(const Repo& known, const std::vector<RunReport>& listing, Time at) {
  Repo& repo = own(known);
  if (repo.looked_at == never && fleet_.policy.fill_history > 0s)
    repo.unfilled = {at + fleet_.github_clock_lead - fleet_.policy.fill_history,
                     listing.empty() ? long_ago : listing.front().created, 0,
                     listing.empty() ? never : listing.back().created};
  if (fleet_.policy.fill_history > 0s) note_break(fleet_, repo, listing, at);
  for (const RunReport& report : listing) take_run(repo, report, at, repo.health.read_at());
  repo.health.succeed(at);
  repo.failing_alone_since = never;
  repo.looked_at = std::chrono::floor<std::chrono::minutes>(at);
  fleet_.scopes.at(repo.scope).run_lists.succeed(at);
}

void Observer::take_failure_of_runs(const Repo& known, const Failure& failure, Time at) {
  Repo& repo = own(known);
  Scope& scope = fleet_.scopes.at(repo.scope);
  // One repository may be broken by itself. It takes a second, which was sound until now, to show more than that.
  const bool spreads =
      !failure.is_refusal() && !repo.health.failure && scope.last_run_list_failure > scope.run_lists.read_at();
  repo.health.fail(failure, at);
  if (!failure.is_refusal()) scope.last_run_list_failure = at;
  if (spreads || every_repo_fails(fleet_, repo.scope)) scope.run_lists.fail(failure, at);
  const bool is_alone = scope.run_lists.up() && !failure.is_refusal();
  repo.failing_alone_since = is_alone ? std::min(repo.failing_alone_since, at) : never;
}

void Observer::search_before(const Repo& repo, std::optional<Time> created) {
  own(repo).search_before = created;
  if (!created) own(repo).search_health = {};
}

}  // namespace runnerwatch::fleet
