#include "fleet/fleet.h"

#include "base/collections.h"
#include "base/text.h"

namespace runnerwatch::fleet {

bool Pool::serves(const Labels& wanted) const {
  return std::ranges::any_of(offers, [&](const Labels& offer) { return offer.covers(wanted); });
}

Fleet::Fleet(Policy what_to_watch, Time now) : policy(std::move(what_to_watch)), started(now) {
  for (const std::string& name : policy.watched()) {
    const std::string org = owner_of(name);
    orgs[org];
    // Under the organisation's name, so that its runners count once however many of its repositories are watched.
    lists[org] = {.owner = org, .scope = org};
    const std::string& scope = holds(policy.orgs, org) ? org : name;
    lists[name] = {.owner = name, .scope = scope};
    scopes[scope] = {.is_org = scope == org};
    const Id id = -static_cast<Id>(repos.size()) - 1;
    if (scope != org) repos[id] = make_repo(id, name, name);
    for (const PoolRule& rule : policy.pools) {
      if (policy.applies(rule, scope)) pools.try_emplace({scope, rule.name}, Pool{.ephemeral = rule.ephemeral});
    }
  }
}

std::vector<const RunnerList*> Fleet::lists_serving(const Repo& repo) const {
  std::vector<const RunnerList*> serving;
  for (const std::string* owner : {&repo.own_list, &repo.org_list}) {
    if (const RunnerList* list = find_in(lists, *owner)) serving.push_back(list);
  }
  return serving;
}

const RunnerList* Fleet::list_holding(const Repo& repo, const std::string& runner_name) const {
  for (const RunnerList* list : lists_serving(repo)) {
    if (list->runners.contains(runner_name)) return list;
  }
  return nullptr;
}

const Runner* Fleet::runner_of(const Job& job) const {
  const RunnerList* list = list_holding(repo_of(job), job.runner_name);
  return list ? &list->runners.at(job.runner_name) : nullptr;
}

Runner* Fleet::runner_of(const Job& job) {
  const RunnerList* list = list_holding(repo_of(job), job.runner_name);
  return list ? &lists.at(list->owner).runners.at(job.runner_name) : nullptr;
}

std::optional<Version> Fleet::latest_version(const Thresholds& thresholds) const {
  return thresholds.latest_version ? thresholds.latest_version : versions.latest;
}

Repo make_repo(Id id, const std::string& name, const std::string& scope) {
  return {.id = id, .name = name, .scope = scope, .org_list = owner_of(name), .own_list = lower(name)};
}

}  // namespace runnerwatch::fleet
