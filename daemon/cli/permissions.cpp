#include <fmt/format.h>

#include "cli/doctor.h"

namespace runnerwatch::cli {
namespace {

using fleet::Source;
using fleet::SourceView;

std::string count_repos(std::size_t count) { return count_of(count, "repository", "repositories"); }

void add_jobs(std::vector<Permission>& all, const fleet::Fleet& fleet, const SourceView& source, std::size_t sampled) {
  const fleet::Scope& scope = fleet.scopes.at(source.scope);
  const std::size_t covered = repos_covered(fleet, source.scope);
  all.push_back(
      {"jobs", source.health,
       fmt::format("read in {}{}", sampled < covered ? fmt::format("{} of ", sampled) : "", count_repos(covered)),
       "starved queues, lost jobs and every job metric", true});
  if (source.health.up() && !source.unread.empty()) {
    std::vector<std::string> names;
    std::ranges::transform(source.unread, std::back_inserter(names), &fleet::Unread::name);
    fleet::Health health{.failure = source.unread.front().failure};
    health.failure->message = fmt::format("{} can't be read: {}", name_some(names), health.failure->message);
    all.push_back({"some repositories", health, "", "the jobs of those repositories"});
  }
  all.push_back({"annotations", scope.annotations, "readable",
                 "why jobs were cancelled, and runners that were lost without being listed as offline"});
}

void add_extra_lists(std::vector<Permission>& all, const fleet::Fleet& fleet, const std::string& scope) {
  const auto essential = fleet::essential_lists(fleet, scope);
  const fleet::RunnerList* example = nullptr;
  for (const auto& [owner, list] : fleet.lists) {
    const bool serves_it = list.serves(scope);
    if (serves_it && !holds(essential, &list) && (!example || list.health.failure)) example = &list;
  }
  if (!example) return;
  if (example->of_repository()) {
    all.push_back({"repository runners", example->health, "readable", "runners that are registered to one repository"});
  } else {
    all.push_back({"organisation runners", example->health, "readable", "the organisation's runners, if it has any"});
  }
}

// Enterprise Server and the Free plan have none, and answer 404 whatever the credential may do.
Permission larger_runners(const fleet::Health& health, Time now) {
  Permission permission{"larger runners", health, "readable",
                        "which queues are for GitHub's larger runners; list those under detect.ignore_labels"};
  if (health.failure && health.failure->trouble == fleet::Trouble::not_found) {
    permission.health.succeed(now);
    permission.found = "this server or plan has none";
  }
  return permission;
}

}  // namespace

std::vector<Permission> permissions(const fleet::Overview& overview, const std::string& scope,
                                    std::size_t sampled_repos) {
  const fleet::Fleet& fleet = overview.fleet;
  std::vector<Permission> all;
  for (const SourceView& source : overview.visibility.sources()) {
    if (source.scope != scope) continue;
    if (source.kind == Source::runners) {
      all.push_back({"runners", source.health, count_of(runners_covered(fleet, scope), "runner"),
                     "heartbeat loss, outdated versions, and why a queue starves", true});
      add_extra_lists(all, fleet, scope);
    } else if (source.kind == Source::jobs) {
      add_jobs(all, fleet, source, sampled_repos);
    } else if (source.kind == Source::repositories) {
      all.push_back({"repositories", source.health, count_repos(repos_covered(fleet, scope)), "every job", true});
    } else if (source.kind == Source::versions && !fleet.policy.detect.latest_version) {
      all.push_back({"latest version", fleet.versions.health,
                     fleet.versions.latest ? fleet.versions.latest->text() : "",
                     "outdated runners, unless detect.latest_version is set"});
    }
  }
  const fleet::Org& org = fleet.orgs.at(fleet::owner_of(scope));
  if (org.groups_health.tried())
    all.push_back({"runner groups", org.groups_health, "readable", "that a group denies a waiting job its runners"});
  if (org.hosted_health.tried()) all.push_back(larger_runners(org.hosted_health, overview.now));
  return all;
}

std::size_t runners_covered(const fleet::Fleet& fleet, const std::string& scope) {
  std::size_t count = 0;
  for (const auto& [owner, list] : fleet.lists) {
    if (list.serves(scope)) count += list.runners.size();
  }
  return count;
}

std::size_t repos_covered(const fleet::Fleet& fleet, const std::string& scope) {
  return std::ranges::count_if(fleet.repos, [&](const auto& entry) { return entry.second.scope == scope; });
}

}  // namespace runnerwatch::cli
