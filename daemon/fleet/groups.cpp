#include "fleet/groups.h"

#include <fmt/format.h>

#include "base/collections.h"
#include "base/text.h"

namespace runnerwatch::fleet {
namespace {

using Visibility = GroupReport::Visibility;

const Group* group_of(const Org& org, const Runner& runner) {
  if (runner.group) return find_in(org.groups, *runner.group);
  const auto found =
      std::ranges::find_if(org.groups, [&](const auto& entry) { return entry.second.runners.contains(runner.id); });
  return found == org.groups.end() ? nullptr : &found->second;
}

std::string_view file_of(std::string_view workflow) { return workflow.substr(0, workflow.find('@')); }

bool is_at_ref(const Run& run, std::string_view workflow) {
  std::string_view ref = workflow.substr(file_of(workflow).size());
  for (const std::string_view prefix : {"@", "refs/heads/", "refs/tags/"}) {
    if (ref.starts_with(prefix)) ref.remove_prefix(prefix.size());
  }
  return ref.empty() || ref.starts_with("refs/") || run.refs.empty() || holds(run.refs, ref);
}

// A job doesn't say which of its run's workflows defines it, so any of them that is allowed will do.
bool allows_workflow(const Group& group, const Repo& repo, const Run& run) {
  if (!group.only_workflows || run.workflow_path.empty()) return true;
  const std::string own = fmt::format("{}/{}", repo.name, file_of(run.workflow_path));
  return std::ranges::any_of(*group.only_workflows, [&](const std::string& allowed) {
    const auto is_allowed = [&](std::string_view workflow) {
      return equal_ignoring_case(file_of(workflow), file_of(allowed));
    };
    return (is_allowed(own) && is_at_ref(run, allowed)) || std::ranges::any_of(run.called_workflows, is_allowed);
  });
}

}  // namespace

std::optional<Denial> denial(const Fleet& fleet, const RunnerList& list, const Runner& runner, const Job& job) {
  const Org* org = find_in(fleet.orgs, list.owner);
  const Group* group = org ? group_of(*org, runner) : nullptr;
  if (!group) return std::nullopt;
  const Run& run = fleet.runs.at(job.run);
  const Repo& repo = fleet.repo_of(job);
  if (group->visibility == Visibility::selected && group->repos_health.last_success &&
      !group->repos.contains(repo.own_list)) {
    return Denial{group, fmt::format("is limited to selected repositories, and {} is not one of them", repo.name)};
  }
  if (!run.repo_is_private.value_or(true) && (!group->allows_public || group->visibility == Visibility::private_only)) {
    return Denial{group, fmt::format("allows no public repositories, and {} is public", repo.name)};
  }
  if (!allows_workflow(*group, repo, run)) {
    return Denial{group, fmt::format("is limited to selected workflows, and {} at {} is not one of them",
                                     run.workflow_path, run.refs.empty() ? "this ref" : run.refs.front())};
  }
  return std::nullopt;
}

bool needs_members(const RunnerList& list, const Group& group) {
  return group.restricts() && std::ranges::any_of(list.runners, [](const auto& entry) { return !entry.second.group; });
}

bool groups_were_tried(const Fleet& fleet, const std::string& org) {
  const RunnerList& list = fleet.lists.at(org);
  if (!list.health.last_success || list.stands_in) return true;
  const Org& known = fleet.orgs.at(org);
  return known.groups_health.tried() && std::ranges::all_of(known.groups, [&](const auto& entry) {
           const Group& group = entry.second;
           return (group.visibility != Visibility::selected || group.repos_health.tried()) &&
                  (group.runners_health.tried() || !needs_members(list, group));
         });
}

}  // namespace runnerwatch::fleet
