#include <set>

#include <fmt/format.h>

#include "base/text.h"
#include "fleet/groups.h"
#include "fleet/jobs.h"
#include "github/watch.h"

namespace runnerwatch::github {
namespace {

// An organisation's or enterprise's larger hosted runners, and while a job waits long, an organisation's groups.
class GroupWatch final : public Watch {
 public:
  explicit GroupWatch(fleet::Fleet& fleet)
      : Watch(fleet, {Endpoint::hosted_runners, Endpoint::groups, Endpoint::group_runners, Endpoint::group_repos}) {}

  void plan(Agenda& agenda, Time now) override {
    const auto in_question = orgs_with_long_waits(now);
    for (auto& [name, org] : fleet_.orgs) {
      if (!fleet_.lists.at(name).health.last_success || fleet_.lists.at(name).stands_in) continue;
      const auto plan = [&, &owner = name](Endpoint endpoint, fleet::Id group, const fleet::Health& health) {
        agenda.plan(owner, {.endpoint = endpoint, .id = group, .name = owner},
                    {health.last_success ? *health.last_success + 10 * fleet_.policy.interval : long_ago});
      };
      plan(Endpoint::hosted_runners, 0, org.hosted_health);
      if (!in_question.contains(name)) {
        // The next long wait must not be judged by old rules.
        org.groups.clear();
        org.groups_health = {};
        continue;
      }
      plan(Endpoint::groups, 0, org.groups_health);
      for (const auto& [id, group] : org.groups) {
        if (group.visibility == fleet::GroupReport::Visibility::selected)
          plan(Endpoint::group_repos, id, group.repos_health);
        if (fleet::needs_members(fleet_.lists.at(name), group)) plan(Endpoint::group_runners, id, group.runners_health);
      }
    }
  }

  std::optional<Query> query(const Read& read) const override {
    const std::string actions = owner_path(read.name) + "/actions";
    if (read.endpoint == Endpoint::hosted_runners) return Query{actions + "/hosted-runners"};
    if (read.endpoint == Endpoint::groups) return Query{actions + "/runner-groups"};
    if (!fleet_.orgs.at(read.name).groups.contains(read.id)) return std::nullopt;
    return Query{fmt::format("{}/runner-groups/{}/{}", actions, read.id,
                             read.endpoint == Endpoint::group_repos ? "repositories" : "runners")};
  }

  void succeeded(const Read& read, const Listing& listing, Time at) override {
    fleet::Org& org = fleet_.orgs.at(read.name);
    health_of(read).succeed(at);
    if (read.endpoint == Endpoint::hosted_runners) {
      org.hosted_labels = fleet::Labels(listing.as<std::string>());
    } else if (read.endpoint == Endpoint::groups) {
      auto before = std::exchange(org.groups, {});
      for (const auto& report : listing.as<fleet::GroupReport>()) {
        static_cast<fleet::GroupReport&>(org.groups[report.id] = std::move(before[report.id])) = report;
      }
    } else if (read.endpoint == Endpoint::group_repos) {
      auto& repos = org.groups.at(read.id).repos = {};
      for (const auto& repo : listing.as<fleet::RepoReport>()) repos.insert(lower(repo.name));
    } else {
      auto& runners = org.groups.at(read.id).runners = {};
      for (const auto& runner : listing.as<fleet::RunnerReport>()) runners.insert(runner.id);
    }
  }

  Ending failed(const Read& read, const fleet::Failure& failure, Time at) override {
    health_of(read).fail(failure, at);
    return skip_if_refused(failure);
  }

 private:
  std::set<std::string> orgs_with_long_waits(Time now) const {
    std::set<std::string> orgs;
    for (const auto& [_, run] : fleet_.runs) {
      for (const auto& [id, job] : run.jobs) {
        const bool may_be_ours = !job.hosted || fleet_.policy.single_reading;
        if (may_be_ours && fleet::will_need_a_cause(fleet_, run, job, now))
          orgs.insert(fleet_.repos.at(run.repo).org_list);
      }
    }
    return orgs;
  }

  fleet::Health& health_of(const Read& read) {
    fleet::Org& org = fleet_.orgs.at(read.name);
    if (read.endpoint == Endpoint::hosted_runners) return org.hosted_health;
    if (read.endpoint == Endpoint::groups) return org.groups_health;
    fleet::Group& group = org.groups.at(read.id);
    return read.endpoint == Endpoint::group_repos ? group.repos_health : group.runners_health;
  }
};

}  // namespace

std::unique_ptr<Watch> group_watch(fleet::Fleet& fleet) { return std::make_unique<GroupWatch>(fleet); }

}  // namespace runnerwatch::github
