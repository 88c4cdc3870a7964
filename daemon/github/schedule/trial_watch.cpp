#include <fmt/format.h>

#include "github/schedule/watch.h"

namespace runnerwatch::github {
namespace {

constexpr std::size_t most_sampled_repos = 200;
// With the lists, so that a trial stays within a twentieth of a token's hour.
constexpr std::size_t most_samples = 235;

void count_runs(Activity& activity, const Listing& listing, Time github_now) {
  const auto& runs = listing.as<fleet::RunReport>();
  // A page that reaches back less than an hour shows only a part of that hour's runs.
  if (!listing.whole && runs.back().created > github_now - 1h) {
    const Duration span = std::max<Duration>(github_now - runs.back().created, 1min);
    activity.runs[0] += runs.size() * (1h - span) / span;
  }
  bool active = false;
  for (const fleet::RunReport& run : runs) {
    if (run.created < github_now - 7 * one_day) continue;
    active = true;
    ++activity.runs[(github_now - run.created) / 1h];
    // A re-run's time would include the days until someone asked for it.
    if (!run.completed() || run.attempt > 1) continue;
    ++activity.finished_runs;
    activity.failed_runs += run.conclusion == "failure" ? 1 : 0;
    activity.run_time += std::clamp<Duration>(run.updated - run.created, 0s, 6h);
  }
  ++activity.sampled_repos;
  activity.active_repos += active ? 1 : 0;
}

// Tries once each read that the daemon makes only when a job calls for it, and samples how busy the repositories are.
class TrialWatch final : public Watch {
 public:
  TrialWatch(const fleet::Fleet& fleet, Activities& activities)
      : Watch(fleet,
              {Endpoint::runs, Endpoint::jobs, Endpoint::annotations, Endpoint::groups, Endpoint::hosted_runners}),
        activities_(activities) {}

  void plan(Agenda& agenda, Time now) override {
    const ReadTimes times{{now, "its permission is to be tried"}};
    std::map<std::string, std::vector<const fleet::Repo*>> by_scope;
    for (const auto& [_, repo] : fleet_.repos) by_scope[repo.scope].push_back(&repo);
    for (const auto& [scope, repos] : by_scope) {
      for (std::size_t n = 0; n < repos.size(); n += (repos.size() - 1) / most_sampled_repos + 1)
        agenda.plan(scope, {.endpoint = Endpoint::runs, .id = repos[n]->id}, times);
      room_for_samples_[scope] = most_samples - (repos.size() - 1) / ((repos.size() - 1) / most_sampled_repos + 1) - 1;
    }
    for (const auto& [key, read] : examples_) agenda.plan(key.first, read, times);
    for (const auto& [scope, reads] : samples_) {
      for (const Read& read : reads) agenda.plan(scope, read, times);
    }
    for (const auto& [name, _] : fleet_.orgs) {
      if (!fleet_.lists.at(name).health.up() || fleet_.lists.at(name).is_placeholder) continue;
      agenda.plan(name, {.endpoint = Endpoint::hosted_runners, .name = name}, times);
      if (!fleet::is_enterprise(name)) agenda.plan(name, {.endpoint = Endpoint::groups, .name = name}, times);
    }
  }

  std::optional<Query> query(const Read& read) const override {
    const std::string owner = owner_path(read.name.empty() ? fleet_.repos.at(read.id).name : read.name);
    const auto first_page = [&](const std::string& path) { return Query{owner + path, first_page_only}; };
    switch (read.endpoint) {
      case Endpoint::runs: return first_page("/actions/runs");
      case Endpoint::jobs: return first_page(fmt::format("/actions/runs/{}/jobs", read.item));
      case Endpoint::annotations: return first_page(fmt::format("/check-runs/{}/annotations", read.item));
      case Endpoint::groups: return first_page("/actions/runner-groups");
      default: return first_page("/actions/hosted-runners");
    }
  }

  void succeeded(fleet::Observer& observer, const Read& read, const Listing& listing, Time at) override {
    observer.take_success(health_of(read), at);
    try_own_runners(observer, read);
    if (read.endpoint == Endpoint::runs) {
      const auto& runs = listing.as<fleet::RunReport>();
      observer.take_success(scope_for(read).run_lists, at);
      count_runs(activities_[fleet_.repos.at(read.id).scope], listing, at + fleet_.github_clock_lead);
      if (!runs.empty()) try_next(read, Endpoint::jobs, runs.front().id);
      sample_a_run(read, runs);
    } else if (read.endpoint == Endpoint::jobs && !listing.as<fleet::JobReport>().empty()) {
      try_next(read, Endpoint::annotations, listing.as<fleet::JobReport>().front().check_run);
      Activity& activity = activities_[fleet_.repos.at(read.id).scope];
      const auto was_hosted = [&](const fleet::JobReport& job) {
        return fleet::ran_on_standard_hosted_runner(fleet::Job{job});
      };
      ++activity.read_runs;
      activity.hosted_runs += std::ranges::all_of(listing.as<fleet::JobReport>(), was_hosted) ? 1 : 0;
    }
  }

  ReadResult failed(fleet::Observer& observer, const Read& read, const fleet::Failure& failure, Time at) override {
    try_own_runners(observer, read);
    if (read.endpoint == Endpoint::runs) {
      observer.take_failure_of_runs(fleet_.repos.at(read.id), failure, at);
    } else {
      observer.take_failure(health_of(read), failure, at);
    }
    return ReadResult::failed;
  }

 private:
  const fleet::Scope& scope_for(const Read& read) const { return fleet_.scopes.at(fleet_.repos.at(read.id).scope); }

  const fleet::Health& health_of(const Read& read) const {
    switch (read.endpoint) {
      case Endpoint::runs: return fleet_.repos.at(read.id).health;
      case Endpoint::jobs: return scope_for(read).job_lists;
      case Endpoint::annotations: return scope_for(read).annotations;
      case Endpoint::groups: return fleet_.orgs.at(read.name).groups_health;
      default: return fleet_.orgs.at(read.name).hosted_health;
    }
  }

  // Of each scope's first repository.
  void try_own_runners(fleet::Observer& observer, const Read& read) const {
    if (read.endpoint != Endpoint::runs) return;
    const auto scope_name = [](const auto& entry) -> const std::string& { return entry.second.scope; };
    observer.expect_own_runners(std::ranges::find(fleet_.repos, fleet_.repos.at(read.id).scope, scope_name)->second);
  }

  // To tell how many runs are hosted, whose jobs the daemon learns not to read.
  void sample_a_run(const Read& list, const std::vector<fleet::RunReport>& runs) {
    const std::string& scope = fleet_.repos.at(list.id).scope;
    const auto passed = std::ranges::find(runs, "success", &fleet::RunReport::conclusion);
    if (passed != runs.end() && samples_[scope].size() < room_for_samples_[scope])
      samples_[scope].push_back({Endpoint::jobs, list.id, passed->id});
  }

  void try_next(const Read& after, Endpoint endpoint, fleet::Id item) {
    examples_.try_emplace({fleet_.repos.at(after.id).scope, endpoint}, Read{endpoint, after.id, item});
  }

  Activities& activities_;
  std::map<std::pair<std::string, Endpoint>, Read> examples_;  // One for each scope.
  std::map<std::string, std::vector<Read>> samples_;           // By scope, as is the next.
  std::map<std::string, std::size_t> room_for_samples_;
};

}  // namespace

std::unique_ptr<Watch> trial_watch(const fleet::Fleet& fleet, Activities& activities) {
  return std::make_unique<TrialWatch>(fleet, activities);
}

}  // namespace runnerwatch::github
