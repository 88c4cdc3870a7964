#include "fleet/facts/groups.h"

#include <fmt/format.h>

#include "fleet/facts/fleet.h"

namespace runnerwatch::fleet {
namespace {

using Repos = GroupReport::Repos;

const Group* group_of(const Org& org, const Runner& runner) {
  if (runner.group) return find_in(org.groups, *runner.group);
  const auto found =
      std::ranges::find_if(org.groups, [&](const auto& entry) { return entry.second.runners.contains(runner.id); });
  return found == org.groups.end() ? nullptr : &found->second;
}

std::string_view file_of(std::string_view workflow) { return workflow.substr(0, workflow.find('@')); }

std::string_view ref_of(std::string_view workflow) {
  return workflow.substr(std::min(file_of(workflow).size() + 1, workflow.size()));
}

std::string_view short_form(std::string_view ref) {
  for (const std::string_view prefix : {"refs/heads/", "refs/tags/"}) {
    if (ref.starts_with(prefix)) return ref.substr(prefix.size());
  }
  return ref;
}

// A run names its own branch or tag in short, and a pull request's ref not at all.
bool allows_own_workflow(std::string_view allowed, const Repo& repo, const Run& run) {
  const std::string_view ref = short_form(ref_of(allowed));
  return equal_ignoring_case(file_of(allowed), fmt::format("{}/{}", repo.current_name(), file_of(run.workflow_path))) &&
         (ref.empty() || ref.starts_with("refs/") || run.refs.empty() || holds(run.refs, ref));
}

bool allows_called_workflow(std::string_view allowed, std::string_view called) {
  const std::string_view wanted = ref_of(allowed);
  const std::string_view ref = ref_of(called);
  const bool same_ref = wanted == ref || wanted == short_form(ref) || short_form(wanted) == ref;
  return equal_ignoring_case(file_of(allowed), file_of(called)) && (same_ref || wanted.empty() || ref.empty());
}

// A job doesn't say which of its run's workflows defines it, so any of them that is allowed will do.
bool allows_workflow(const Group& group, const Repo& repo, const Run& run) {
  if (!group.only_workflows || run.workflow_path.empty()) return true;
  return std::ranges::any_of(*group.only_workflows, [&](const std::string& allowed) {
    return allows_own_workflow(allowed, repo, run) ||
           std::ranges::any_of(run.called_workflows,
                               [&](const std::string& called) { return allows_called_workflow(allowed, called); });
  });
}

// A called one that the group allows at another ref is the likeliest to be meant.
std::vector<std::string> denied_workflow(const Group& group, const Run& run) {
  for (const std::string& called : run.called_workflows) {
    const auto is_its_file = [&](const std::string& each) {
      return equal_ignoring_case(file_of(each), file_of(called));
    };
    if (std::ranges::any_of(*group.only_workflows, is_its_file))
      return {std::string(file_of(called)), std::string(ref_of(called))};
  }
  return {run.workflow_path, run.refs.empty() ? "" : run.refs.front()};
}

}  // namespace

std::optional<Denial> denial(const Fleet& fleet, const RunnerList& list, const Runner& runner, const Job& job) {
  const Org* org = find_in(fleet.orgs, list.owner);
  const Group* group = org ? group_of(*org, runner) : nullptr;
  if (!group) return std::nullopt;
  const Run& run = fleet.runs.at(job.run);
  const Repo& repo = fleet.repo_of(job);
  if (group->visibility == Repos::selected && group->repos_health.last_success && repo.lasting_id() != 0 &&
      !group->repos.contains(repo.lasting_id())) {
    return Denial{group, Denial::By::selected_repos};
  }
  if (!run.repo_is_private.value_or(true) && (!group->allows_public || group->visibility == Repos::private_only)) {
    return Denial{group, Denial::By::no_public_repos};
  }
  if (!allows_workflow(*group, repo, run)) {
    return Denial{group, Denial::By::selected_workflows, denied_workflow(*group, run)};
  }
  return std::nullopt;
}

bool needs_members(const RunnerList& list, const Group& group) {
  return group.restricts() && std::ranges::any_of(list.runners, [](const auto& entry) { return !entry.second.group; });
}

bool groups_were_tried(const Fleet& fleet, const std::string& org, bool a_failure_will_do) {
  const auto was_tried = [&](const Health& health) {
    return health.last_success || health.refused() || (a_failure_will_do && health.failure);
  };
  const RunnerList& list = fleet.lists.at(org);
  if (!list.health.last_success || list.is_placeholder) return true;
  const Org& known = fleet.orgs.at(org);
  return was_tried(known.groups_health) && std::ranges::all_of(known.groups, [&](const auto& entry) {
           const Group& group = entry.second;
           return (group.visibility != Repos::selected || was_tried(group.repos_health)) &&
                  (was_tried(group.runners_health) || !needs_members(list, group));
         });
}

}  // namespace runnerwatch::fleet
