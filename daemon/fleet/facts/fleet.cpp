#include "fleet/facts/fleet.h"

#include <utility>

namespace runnerwatch::fleet {
namespace {

Scope::Kind kind_of_scope(const Policy& policy, const std::string& name) {
  if (is_enterprise(name)) return Scope::Kind::enterprise;
  if (is_repository(name)) return Scope::Kind::repo;
  return holds(policy.users, name) ? Scope::Kind::user : Scope::Kind::org;
}

// The first result that isn't null, of the lists that serve the repository.
template <typename Look>
auto look_in_lists(const Fleet& fleet, const Repo& repo, Look look) -> decltype(look(fleet.lists.begin()->second)) {
  const RunnerList* own = find_in(fleet.lists, repo.own_list);
  if (auto found = own ? look(*own) : nullptr) return found;
  const RunnerList* shared = find_in(fleet.lists, repo.org_list);
  if (!shared || shared->is_placeholder) return nullptr;
  if (auto found = look(*shared)) return found;
  for (const std::string& enterprise : fleet.policy.enterprises) {
    if (auto found = look(fleet.lists.at(enterprise))) return found;
  }
  return nullptr;
}

}  // namespace

bool Pool::serves(const Labels& wanted) const {
  return std::ranges::any_of(offers, [&](const Labels& offer) {
    if (offer.covers(wanted)) return true;
    if (names_as_labels.empty()) return false;
    const Labels lacking = wanted.without(offer);
    return lacking.names().size() == 1 && names_as_labels.has(lacking.names().front());
  });
}

Fleet::Fleet(Policy what_to_watch, Time now) : policy(std::move(what_to_watch)), started(now) {
  for (const std::string& name : policy.watched()) {
    const std::string org = owner_of(name);
    orgs[org];
    // Under the organisation's name, so that its runners count once however many of its repositories are watched.
    lists[org] = {.owner = org, .scope = org, .is_placeholder = holds(policy.users, org)};
    const std::string& scope = policy.watches_account(org) ? org : name;
    lists.try_emplace(name, RunnerList{.owner = name, .scope = scope});
    scopes[scope] = {.kind = kind_of_scope(policy, scope)};
    const Id id = -static_cast<Id>(repos.size()) - 1;
    if (scope != org) repos[id] = make_repo(id, name, name);
    for (const PoolRule& rule : policy.pools) {
      if (policy.applies(rule, scope)) pools.try_emplace({scope, rule.name}, Pool{.ephemeral = rule.ephemeral == true});
    }
  }
}

std::vector<const RunnerList*> Fleet::lists_serving(const Repo& repo) const {
  std::vector<const RunnerList*> serving;
  look_in_lists(*this, repo, [&](const RunnerList& list) -> const RunnerList* {
    serving.push_back(&list);
    return nullptr;
  });
  return serving;
}

const RunnerList* Fleet::list_holding(const Repo& repo, const std::string& runner_name) const {
  return look_in_lists(*this, repo,
                       [&](const RunnerList& list) { return list.runners.contains(runner_name) ? &list : nullptr; });
}

const Runner* Fleet::runner_of(const Job& job) const {
  return look_in_lists(*this, repo_of(job),
                       [&](const RunnerList& list) { return find_in(list.runners, job.runner_name); });
}

Runner* Fleet::runner_of(const Job& job) { return const_cast<Runner*>(std::as_const(*this).runner_of(job)); }

const OutOfService* Fleet::drain_of(const std::string& runner_name, const Repo& served) const {
  const RunnerList* list = drains.contains(runner_name) ? list_holding(served, runner_name) : nullptr;
  return drain_of(runner_name, list ? std::string_view(list->owner) : "");
}

std::optional<Version> Fleet::latest_version(const Thresholds& thresholds) const {
  return thresholds.latest_version ? thresholds.latest_version : versions.latest;
}

Repo make_repo(Id id, const std::string& name, const std::string& scope) {
  // The name's owner is another after the account has been renamed.
  return {.id = id, .name = name, .scope = scope, .org_list = owner_of(scope), .own_list = lower(name)};
}

const Repo* Fleet::repo_with_id(Id id) const {
  if (id <= 0) return nullptr;
  for (auto named = repos.begin(); named != repos.end() && named->first < 0; ++named) {
    if (named->second.github_id == id) return &named->second;
  }
  return find_in(repos, id);
}

}  // namespace runnerwatch::fleet
