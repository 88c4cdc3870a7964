#include "fleet/sources.h"

#include <array>
#include <set>

#include <fmt/format.h>

#include "base/collections.h"
#include "base/text.h"

namespace runnerwatch::fleet {
namespace {

// As bad as the worse of the two.
void add_failure(Health& whole, const Health& part) {
  if (part.failing_since >= whole.failing_since) return;
  whole.failure = part.failure;
  whole.failing_since = part.failing_since;
}

Duration failing_for(const Health& health, Time now) { return now - std::min(health.failing_since, now); }

std::optional<Unread> unknown_statuses(const RunnerList& list) {
  const auto is_unknown = [](const auto& entry) { return !entry.second.unknown_status.empty(); };
  const auto first = std::ranges::find_if(list.runners, is_unknown);
  if (first == list.runners.end()) return std::nullopt;
  return Unread{list.owner,
                {Trouble::bad_reply,
                 fmt::format("{} a status that is neither online nor offline, as \"{}\" for {}",
                             count_of(std::ranges::count_if(list.runners, is_unknown), "runner has", "runners have"),
                             first->second.unknown_status, shorten(first->first, 100)),
                 "Look at those runners on GitHub. A newer runnerwatch may know the word."},
                first->second.first_seen};
}

Source runner_source(const Fleet& fleet, const std::string& scope, Time now) {
  Source source{.scope = scope, .kind = Source::Kind::runners};
  const auto essential = essential_lists(fleet, scope);
  source.health.last_success = essential.front()->health.last_success;
  for (const RunnerList* list : essential) {
    source.health.last_success = std::min(source.health.last_success, list->health.last_success);
    add_failure(source.health, list->health);
    source.held_since = std::min(source.held_since, list->held_since);
  }
  source.read_once = source.health.last_success.has_value();
  if (source.held_since < now) source.late_by = now - source.held_since;
  for (const auto& [owner, list] : fleet.lists) {
    const bool related = list.scope == scope || scope.starts_with(owner + "/");
    if (!related) continue;
    if (auto gap = list.health.failure ? std::nullopt : unknown_statuses(list)) source.unread.push_back(*gap);
    if (!list.health.failure || holds(essential, &list)) continue;
    source.unread.push_back({owner, *list.health.failure, list.health.failing_since, !list.runners.empty()});
    // Its runners could die unseen. A refusal blinds nothing: a deleted repository gives one too.
    if (!list.runners.empty() && !list.health.refused()) add_failure(source.health, list.health);
  }
  source.failing_for = failing_for(source.health, now);
  return source;
}

std::vector<Unread> unread_repos(const Fleet& fleet, const std::string& scope) {
  std::map<std::string, const Health*> failures;
  for (const auto& [_, repo] : fleet.repos) {
    const Health& health = repo.health.failure ? repo.health : repo.search_health;
    // A repository that is a scope by itself fails as that scope.
    const bool is_whole_scope = repo.health.failure && repo.own_list == scope;
    if (health.failure && repo.scope == scope && !is_whole_scope) failures.emplace(repo.name, &health);
  }
  for (const auto& [_, run] : fleet.runs) {
    const Repo& repo = fleet.repos.at(run.repo);
    if (run.health.failure && repo.scope == scope) failures.emplace(repo.name, &run.health);
  }
  std::vector<Unread> unread;
  unread.reserve(failures.size());
  for (const auto& [name, health] : failures) unread.push_back({name, *health->failure, health->failing_since});
  return unread;
}

Source job_source(const Fleet& fleet, const std::string& name, const Scope& scope, Time now) {
  Source source{.scope = name, .kind = Source::Kind::jobs, .health = scope.run_lists};
  add_failure(source.health, scope.job_lists);
  if (!scope.repositories.last_success) add_failure(source.health, scope.repositories);
  source.read_once = scope.jobs_read_once;
  source.late_by = scope.late.queues;
  source.failing_for = std::max(failing_for(source.health, now), failing_for(scope.repositories, now));
  source.unread = unread_repos(fleet, name);
  return source;
}

Source plain_source(const std::string& scope, Source::Kind kind, const Health& health) {
  return {.scope = scope, .kind = kind, .health = health, .read_once = health.last_success.has_value()};
}

}  // namespace

std::string_view name_of(Source::Kind kind) {
  constexpr std::array names{"runners", "jobs", "repositories", "versions", "annotations", "groups"};
  return names.at(static_cast<std::size_t>(kind));
}

// A watched repository is served by its own list and its organisation's. A token may well be allowed only one.
std::vector<const RunnerList*> essential_lists(const Fleet& fleet, const std::string& scope) {
  const RunnerList& own = fleet.lists.at(scope);
  if (!own.of_repository()) return {&own};
  const RunnerList& org = fleet.lists.at(owner_of(scope));
  if (!org.health.last_success) return {&own};
  if (own.health.refused() && !own.health.last_success) return {&org};
  return {&own, &org};
}

std::vector<Source> sources(const Fleet& fleet, Time now) {
  std::vector<Source> all;
  for (const auto& [name, scope] : fleet.scopes) {
    all.push_back(runner_source(fleet, name, now));
    if (scope.kind != Scope::Kind::enterprise) all.push_back(job_source(fleet, name, scope, now));
    if (scope.lists_repos()) all.push_back(plain_source(name, Source::Kind::repositories, scope.repositories));
    if (!fleet.policy.detect.latest_version) {
      all.push_back(plain_source(name, Source::Kind::versions, fleet.versions.health));
    }
    // These two are read only when a job calls for them.
    if (scope.annotations.tried()) all.push_back(plain_source(name, Source::Kind::annotations, scope.annotations));
    if (const Org* org = find_in(fleet.orgs, owner_of(name)); org && org->groups_health.tried()) {
      all.push_back(plain_source(name, Source::Kind::groups, org->groups_health));
    }
  }
  return all;
}

std::vector<Delay> delays(const Fleet& fleet, const std::vector<Source>& sources) {
  const fleet::Policy& policy = fleet.policy;
  const Duration heartbeat = policy.detect.offline_after + 3 * policy.interval;
  const Duration queue = policy.detect.queue_wait + 2 * policy.interval;
  std::vector<Delay> all;
  for (const Source& source : sources) {
    if (source.kind == Source::Kind::runners)
      all.push_back({source.scope, "offline_runner", heartbeat, source.late_by, source.failing_for});
    if (source.kind != Source::Kind::jobs) continue;
    const Duration outcomes_late_by = std::max(fleet.scopes.at(source.scope).late.lost_jobs, source.late_by);
    all.push_back({source.scope, "waiting_job", queue, source.late_by, source.failing_for});
    all.push_back({source.scope, "lost_job", heartbeat, outcomes_late_by, source.failing_for});
  }
  return all;
}

bool is_ready(const std::vector<Source>& sources) {
  return std::ranges::all_of(sources, [](const Source& source) { return source.read_once || !source.essential(); });
}

bool is_fresh(const Fleet& fleet, const RunnerList& list, Time now) {
  return list.health.up() && list.held_since > now - fleet.policy.interval;
}

bool is_fresh(const Fleet& fleet, const Run& run) {
  return run.health.up() && !fleet.repos.at(run.repo).health.failure;
}

}  // namespace runnerwatch::fleet
