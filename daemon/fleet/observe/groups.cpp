#include <utility>

#include "base/text.h"
#include "fleet/observe/observer.h"

namespace runnerwatch::fleet {

void Observer::take_groups(const Org& org, const std::vector<GroupReport>& listing) {
  auto& groups = own(org).groups;
  auto before = std::exchange(groups, {});
  for (const GroupReport& report : listing)
    static_cast<GroupReport&>(groups[report.id] = std::move(before[report.id])) = report;
}

void Observer::take_members(const Group& group, const std::vector<RepoReport>& listing) {
  own(group).repos.clear();
  for (const RepoReport& repo : listing) own(group).repos.insert(lower(repo.name));
}

void Observer::take_members(const Group& group, const std::vector<RunnerReport>& listing) {
  own(group).runners.clear();
  for (const RunnerReport& runner : listing) own(group).runners.insert(runner.id);
}

}  // namespace runnerwatch::fleet
