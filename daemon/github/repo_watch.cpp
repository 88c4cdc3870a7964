#include <array>
#include <map>
#include <set>

#include "base/collections.h"
#include "fleet/observe.h"
#include "github/watch.h"

namespace runnerwatch::github {
namespace {

// Runs in any of these states can hold a queued job.
constexpr std::array unfinished_statuses{"queued", "in_progress", "waiting", "pending"};
// A re-run keeps its place in the list, and can be asked for this long.
constexpr Duration rerun_window = 30 * one_day;

// Finds runs: each organisation's repositories, and each repository's run lists.
class RepoWatch final : public Watch {
 public:
  explicit RepoWatch(fleet::Fleet& fleet) : Watch(fleet, {Endpoint::repos, Endpoint::runs}) {}

  void plan(Planner& planner, Time now) override;
  std::optional<Query> query(const Read& read) const override;
  void succeeded(const Read& read, const Listing& listing, Time at) override;
  Ending failed(const Read& read, const fleet::Failure& failure, Time at) override;

 private:
  void plan_repo(Planner& planner, const fleet::Repo& repo, Time probe_at, Time now);

  // For repositories whose newest runs may hide older, unfinished ones: when each status was last searched for.
  std::map<fleet::Id, std::map<std::string, std::optional<Time>>> searches_;
};

void RepoWatch::plan(Planner& planner, Time now) {
  const fleet::Policy& policy = fleet_.policy;
  for (const auto& [name, scope] : fleet_.scopes) {
    if (!scope.is_org) continue;
    const Duration period = std::min(discovery_period(policy), 10 * policy.interval);
    planner.plan({.endpoint = Endpoint::repos, .name = name}, {after(fleet_, scope.repositories.last_success, period)});
  }
  std::erase_if(searches_, [&](const auto& entry) { return !fleet_.repos.contains(entry.first); });
  // After a failure, one sound repository is soon asked too, to tell a broken repository from an outage.
  std::set<std::string_view> probed;
  for (const auto& [_, repo] : fleet_.repos) {
    const fleet::Scope& scope = fleet_.scopes.at(repo.scope);
    const bool in_doubt = scope.last_run_list_failure > scope.run_lists.read_at();
    const bool probes = in_doubt && !repo.health.failure && probed.insert(repo.scope).second;
    plan_repo(planner, repo, probes ? scope.last_run_list_failure + policy.interval / 2 : never, now);
  }
}

void RepoWatch::plan_repo(Planner& planner, const fleet::Repo& repo, Time probe_at, Time now) {
  // Runners first: they tell which jobs are self-hosted, and in which pool.
  const fleet::Health& shared = fleet_.lists.at(repo.org_list).health;
  const bool awaits_hosted =
      shared.last_success && !fleet_.orgs.at(repo.org_list).hosted_health.tried() && !repo.health.tried();
  if (!fleet_.lists.at(repo.scope).health.tried() || !shared.tried() || awaits_hosted) return;
  const Duration discovery = discovery_period(fleet_.policy);
  const bool lively = now - repo.last_change < 60 * fleet_.policy.interval;
  planner.plan({.endpoint = Endpoint::runs, .id = repo.id},
               {.due = std::min(probe_at, after(fleet_, repo.health.last_success, discovery)),
                .wanted = after(fleet_, repo.health.last_success, fleet_.policy.interval * (lively ? 1 : 4))});
  const auto* searches = find_in(searches_, repo.id);
  if (!searches || repo.health.refused()) return;
  for (const auto& [status, searched_at] : *searches) {
    planner.plan(
        {.endpoint = Endpoint::runs, .id = repo.id, .name = status},
        {.due = after(fleet_, searched_at, discovery),
         // A buried re-run that is at work explains why its runner is busy.
         .wanted = lively && status == "in_progress" ? after(fleet_, searched_at, 4 * fleet_.policy.interval) : never});
  }
}

std::optional<Query> RepoWatch::query(const Read& read) const {
  if (read.endpoint == Endpoint::repos) return Query{owner_path(read.name) + "/repos"};
  const fleet::Repo* repo = find_in(fleet_.repos, read.id);
  if (!repo) return std::nullopt;
  const std::string path = owner_path(repo->name) + "/actions/runs";
  if (!read.name.empty()) return Query{path + "?status=" + read.name};

  // Back to where the last reading, or at a start `failure_window`, ends. The searches by status find the rest.
  const Time reach =
      repo->health.last_success.value_or(fleet_.started - fleet_.policy.longest(&fleet::Thresholds::failure_window));
  return Query{path, [reach = reach + fleet_.github_clock_lead, pages = 0](const Items& page) mutable {
                 return std::get<std::vector<fleet::RunReport>>(page).back().created < reach || ++pages == 10;
               }};
}

void RepoWatch::succeeded(const Read& read, const Listing& listing, Time at) {
  if (read.endpoint == Endpoint::repos) {
    fleet::observe_repos(fleet_, read.name, listing.as<fleet::RepoReport>(), at);
    return;
  }
  fleet::Repo& repo = fleet_.repos.at(read.id);
  const auto& runs = listing.as<fleet::RunReport>();
  if (!read.name.empty()) {
    for (const fleet::RunReport& run : runs) fleet::observe_run(fleet_, repo, run, at);
    repo.search_health.succeed(at);
    if (auto* searches = find_in(searches_, repo.id)) (*searches)[read.name] = at;
    return;
  }
  fleet::observe_runs(fleet_, repo, runs, at);
  if (listing.whole || runs.back().created < at + fleet_.github_clock_lead - rerun_window) {
    searches_.erase(repo.id);
    repo.search_health = {};
    return;
  }
  for (const char* status : unfinished_statuses) searches_[repo.id].try_emplace(status);
}

Ending RepoWatch::failed(const Read& read, const fleet::Failure& failure, Time at) {
  if (read.endpoint == Endpoint::repos) {
    fleet_.scopes.at(read.name).repositories.fail(failure, at);
    return Ending::failed;
  }
  fleet::Repo& repo = fleet_.repos.at(read.id);
  if (!read.name.empty()) {
    repo.search_health.fail(failure, at);
    return skip_if_refused(failure);
  }
  fleet::observe_runs_failed(fleet_, repo, failure, at);
  // Where refusals blind the whole scope, one repository keeps trying, so that a granted permission is soon noticed.
  const bool is_scout = fleet_.scopes.at(repo.scope).run_lists.failure &&
                        std::ranges::find(fleet_.repos, repo.scope, [](const auto& entry) {
                          return entry.second.scope;
                        })->first == repo.id;
  return is_scout ? Ending::failed : skip_if_refused(failure);
}

}  // namespace

std::unique_ptr<Watch> repo_watch(fleet::Fleet& fleet) { return std::make_unique<RepoWatch>(fleet); }

}  // namespace runnerwatch::github
