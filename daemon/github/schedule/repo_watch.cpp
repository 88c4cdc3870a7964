#include "github/schedule/watch.h"
#include "http/url.h"

namespace runnerwatch::github {
namespace {

using fleet::RepoReport;

// A read's `item`. A user's public repositories are in one list, and the private ones in the token's own.
enum Route : fleet::Id { of_org, of_installation, of_user, of_token };

// The repositories of each organisation and user. With `asks_for_ids`, also once the id of one that is watched by
// name, where no run has told it. After a rename, only that shows whose a webhook is.
class RepoWatch final : public Watch {
 public:
  RepoWatch(const fleet::Fleet& fleet, bool asks_for_ids)
      : Watch(fleet, {Endpoint::repos, Endpoint::repo}), asks_for_ids_(asks_for_ids) {}

  void plan(Agenda& agenda, Time /*now*/) override {
    if (asks_for_ids_) plan_ids(agenda);
    const Duration period = std::min(discovery_period(fleet_.policy), cadence::settings(fleet_.policy));
    constexpr const char* why = "there may be a new repository";
    std::erase_if(of_token_, [&](const auto& entry) { return !fleet_.scopes.contains(entry.first); });
    for (const auto& [name, scope] : fleet_.scopes) {
      if (!scope.lists_repos()) continue;
      Route route = scope.kind == fleet::Scope::Kind::user ? of_user : of_org;
      if (agenda.uses_an_app(name)) route = of_installation;
      if (route == of_user) {
        const fleet::Health& health = of_token_[name].health;
        agenda.plan(name, {.endpoint = Endpoint::repos, .item = of_token, .name = name},
                    {{after(fleet_, health.last_success, period), why}});
        if (!health.last_success && !health.refused()) continue;
      }
      agenda.plan(name, {.endpoint = Endpoint::repos, .item = route, .name = name},
                  {{after(fleet_, scope.repositories.last_success, period), why}});
    }
  }

  std::optional<Query> query(const Read& read) const override {
    if (read.endpoint == Endpoint::repo) {
      const fleet::Repo* repo = find_in(fleet_.repos, read.id);
      return repo ? std::optional(Query{owner_path(repo->name)}) : std::nullopt;
    }
    if (read.item == of_installation) return Query{"/installation/repositories"};
    if (read.item == of_token) return Query{"/user/repos?affiliation=owner,collaborator"};
    return Query{(read.item == of_user ? "/users/" : "/orgs/") + http::encode_path(read.name) + "/repos"};
  }

  void succeeded(fleet::Observer& observer, const Read& read, const Listing& listing, Time at) override {
    std::vector<RepoReport> repos = listing.as<RepoReport>();
    if (read.endpoint == Endpoint::repo) return observer.take_identity(fleet_.repos.at(read.id), repos.front());
    if (read.item == of_token) {
      std::erase_if(repos, [&](const RepoReport& repo) { return fleet::owner_of(repo.name) != read.name; });
      of_token_[read.name].repos = std::move(repos);
      of_token_[read.name].health.succeed(at);
      return;
    }
    if (read.item == of_user) std::ranges::copy(of_token_[read.name].repos, std::back_inserter(repos));
    observer.take_repos(read.name, repos, at);
  }

  ReadResult failed(fleet::Observer& observer, const Read& read, const fleet::Failure& failure, Time at) override {
    if (read.endpoint == Endpoint::repo) return skip_if_refused(failure);
    if (read.item == of_token) of_token_[read.name].health.fail(failure, at);
    if (read.item == of_token && failure.is_refusal()) return ReadResult::skipped;
    observer.take_failure(fleet_.scopes.at(read.name).repositories, failure, at);
    return ReadResult::failed;
  }

 private:
  struct Listed {
    fleet::Health health;
    std::vector<RepoReport> repos;
  };

  void plan_ids(Agenda& agenda) const {
    for (auto entry = fleet_.repos.begin(); entry != fleet_.repos.end() && entry->first < 0; ++entry) {
      const fleet::Repo& repo = entry->second;
      if (repo.github_id == 0 && repo.health.up())
        agenda.plan(repo.scope, {.endpoint = Endpoint::repo, .id = repo.id},
                    {.outcome = {repo.health.read_at(), "its id tells it after a rename"}});
    }
  }

  bool asks_for_ids_;
  std::map<std::string, Listed> of_token_;
};

}  // namespace

std::unique_ptr<Watch> repo_watch(const fleet::Fleet& fleet, bool asks_for_ids) {
  return std::make_unique<RepoWatch>(fleet, asks_for_ids);
}

}  // namespace runnerwatch::github
