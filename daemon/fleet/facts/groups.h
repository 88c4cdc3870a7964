#pragma once

#include <set>

#include "fleet/facts/health.h"
#include "fleet/facts/reports.h"

// Whether a runner's group lets a job use it. What can't be read denies nothing.
namespace runnerwatch::fleet {

struct Group : GroupReport {
  Health runners_health;
  std::set<Id> runners;  // Read only where the runner list doesn't say.
  Health repos_health;
  std::set<Id> repos;  // The selected ones.
};

struct Denial {
  enum class By { selected_repos, no_public_repos, selected_workflows };

  const Group* group = nullptr;
  By by = By::selected_repos;
  std::vector<std::string> workflow;  // Its file and its ref, which is empty if it isn't known.
};

std::optional<Denial> denial(const Fleet& fleet, const RunnerList& list, const Runner& runner, const Job& job);

// Whether the group's members must be read, because the organisation's runner list doesn't say who they are.
bool needs_members(const RunnerList& list, const Group& group);

// Whether all that `denial` needs has been read or refused, or if need be has failed.
bool groups_were_tried(const Fleet& fleet, const std::string& org, bool a_failure_will_do);

}  // namespace runnerwatch::fleet
