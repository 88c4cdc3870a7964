#include "fleet/fleet.h"

#include "base/collections.h"
#include "base/text.h"

namespace runnerwatch::fleet {
namespace {

std::string owner_of(const std::string& repo) { return lower(repo.substr(0, repo.find('/'))); }

}  // namespace

Fleet::Fleet(Policy what_to_watch, Time now) : policy(std::move(what_to_watch)), started(now) {
  for (const std::string& org : policy.orgs) {
    scopes[org] = {.is_org = true};
    lists[org] = {.owner = org, .scope = org};
  }
  for (const std::string& name : policy.repos) {
    const std::string org = owner_of(name);
    if (scopes.contains(org)) {
      lists[name] = {.owner = name, .scope = org};
      continue;
    }
    scopes[name] = {.is_org = false};
    lists[name] = {.owner = name, .scope = name};
    // Under the organisation's name, so that its runners count once however many of its repositories are watched.
    lists[org] = {.owner = org, .scope = org};
    const Id id = -static_cast<Id>(repos.size()) - 1;
    repos[id] = make_repo(id, name, name);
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

std::optional<Version> Fleet::latest_version() const {
  return policy.detect.latest_version ? policy.detect.latest_version : versions.latest;
}

Repo make_repo(Id id, const std::string& name, const std::string& scope) {
  return {.id = id, .name = name, .scope = scope, .org_list = owner_of(name), .own_list = lower(name)};
}

}  // namespace runnerwatch::fleet
