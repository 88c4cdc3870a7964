#include <fmt/format.h>

#include "github/schedule/watch.h"

namespace runnerwatch::github {
namespace {

// An organisation's or enterprise's larger hosted runners, and while a job waits long, an organisation's groups.
class GroupWatch final : public Watch {
 public:
  explicit GroupWatch(const fleet::Fleet& fleet)
      : Watch(fleet, {Endpoint::hosted_runners, Endpoint::groups, Endpoint::group_runners, Endpoint::group_repos}) {}

  void plan(Agenda& agenda, Time /*now*/) override {
    for (const auto& [name, org] : fleet_.orgs) {
      if (!fleet_.lists.at(name).health.last_success || fleet_.lists.at(name).is_placeholder) continue;
      const auto plan = [&, &owner = name](Endpoint endpoint, fleet::Id group, const fleet::Health& health) {
        agenda.plan(owner, {.endpoint = endpoint, .id = group, .name = owner},
                    {{health.last_success ? *health.last_success + cadence::settings(fleet_.policy) : long_ago,
                      endpoint == Endpoint::hosted_runners ? "larger runners may have changed"
                                                           : "a group may deny a waiting job"}});
      };
      plan(Endpoint::hosted_runners, 0, org.hosted_health);
      if (!org.groups_wanted) continue;
      plan(Endpoint::groups, 0, org.groups_health);
      for (const auto& [id, group] : org.groups) {
        if (group.visibility == fleet::GroupReport::Repos::selected)
          plan(Endpoint::group_repos, id, group.repos_health);
        if (fleet::needs_members(fleet_.lists.at(name), group)) plan(Endpoint::group_runners, id, group.runners_health);
      }
    }
  }

  std::optional<Query> query(const Read& read) const override {
    const std::string actions = owner_path(read.name) + "/actions";
    if (read.endpoint == Endpoint::hosted_runners) return Query{actions + "/hosted-runners"};
    if (!fleet_.orgs.at(read.name).groups_wanted) return std::nullopt;
    if (read.endpoint == Endpoint::groups) return Query{actions + "/runner-groups"};
    if (!fleet_.orgs.at(read.name).groups.contains(read.id)) return std::nullopt;
    return Query{fmt::format("{}/runner-groups/{}/{}", actions, read.id,
                             read.endpoint == Endpoint::group_repos ? "repositories" : "runners")};
  }

  void succeeded(fleet::Observer& observer, const Read& read, const Listing& listing, Time at) override {
    const fleet::Org& org = fleet_.orgs.at(read.name);
    observer.take_success(health_of(read), at);
    if (read.endpoint == Endpoint::hosted_runners) {
      observer.take_larger_runners(org, fleet::Labels(listing.as<std::string>()));
    } else if (read.endpoint == Endpoint::groups) {
      observer.take_groups(org, listing.as<fleet::GroupReport>());
    } else if (read.endpoint == Endpoint::group_repos) {
      observer.take_members(org.groups.at(read.id), listing.as<fleet::RepoReport>());
    } else {
      observer.take_members(org.groups.at(read.id), listing.as<fleet::RunnerReport>());
    }
  }

  ReadResult failed(fleet::Observer& observer, const Read& read, const fleet::Failure& failure, Time at) override {
    observer.take_failure(health_of(read), failure, at);
    return skip_if_refused(failure);
  }

 private:
  const fleet::Health& health_of(const Read& read) const {
    const fleet::Org& org = fleet_.orgs.at(read.name);
    if (read.endpoint == Endpoint::hosted_runners) return org.hosted_health;
    if (read.endpoint == Endpoint::groups) return org.groups_health;
    const fleet::Group& group = org.groups.at(read.id);
    return read.endpoint == Endpoint::group_repos ? group.repos_health : group.runners_health;
  }
};

}  // namespace

std::unique_ptr<Watch> group_watch(const fleet::Fleet& fleet) { return std::make_unique<GroupWatch>(fleet); }

}  // namespace runnerwatch::github
