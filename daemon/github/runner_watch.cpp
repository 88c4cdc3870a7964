#include <set>

#include <fmt/format.h>

#include "base/collections.h"
#include "fleet/jobs.h"
#include "fleet/observe.h"
#include "github/watch.h"

namespace runnerwatch::github {
namespace {

using fleet::RunnerList;

// A label that looks hosted rules nothing out: the repository's own runner may have it.
bool suggests_own_runners(const fleet::Fleet& fleet, const fleet::Run& run, const fleet::Job& job, Time now) {
  const Duration interval = fleet.policy.interval;
  if (job.status == fleet::JobStatus::queued) return fleet::will_need_a_cause(fleet, run, job, now);
  if (fleet.policy.focus) return job.status == fleet::JobStatus::running && !fleet::ran_on_standard_hosted_runner(job);
  if (!job.started || job.runner_listed || job.copy || fleet::ran_on_standard_hosted_runner(job)) return false;
  const fleet::Repo& repo = fleet.repos.at(run.repo);
  if (!job.runner_ephemeral) return !fleet.list_holding(repo, job.runner_name);
  // An ephemeral runner can come and go between listings, unless it was at work before and after one.
  const Time listed_at = fleet.lists.at(repo.org_list).health.read_at();
  return job.status == fleet::JobStatus::running && *job.started + interval < listed_at &&
         job.seen_at + interval > listed_at && !fleet.list_holding(repo, job.runner_name);
}

// Runner lists, and single runners that a list has missed.
class RunnerWatch final : public Watch {
 public:
  explicit RunnerWatch(fleet::Fleet& fleet) : Watch(fleet, {Endpoint::runners, Endpoint::runner}) {}

  void plan(Planner& planner, Time now) override;
  std::optional<Query> query(const Read& read) const override;
  void succeeded(const Read& read, const Listing& listing, Time at) override;
  Ending failed(const Read& read, const fleet::Failure& failure, Time at) override;

 private:
  // The repositories whose jobs suggest that they have runners of their own.
  std::set<std::string> hints_of_own_runners(Time now);
};

void RunnerWatch::plan(Planner& planner, Time now) {
  const Duration interval = fleet_.policy.interval;
  const auto hints = hints_of_own_runners(now);
  // To explain a run, runners matter only while one of its jobs waits or runs.
  if (fleet_.policy.focus && hints.empty()) return;
  for (const auto& [owner, list] : fleet_.lists) {
    Time due = after(fleet_, list.health.last_success, interval);
    if (list.on_demand && list.runners.empty() && list.health.up()) {
      due = hints.contains(owner) ? list.health.read_at() + discovery_period(fleet_.policy) : never;
    }
    planner.plan({.endpoint = Endpoint::runners, .name = owner}, {due});

    for (const auto& [_, runner] : list.runners) {
      if (runner.absences == 0 || runner.ephemeral) continue;
      planner.plan({.endpoint = Endpoint::runner, .item = runner.id, .name = owner}, {list.health.read_at()});
    }
  }
}

std::set<std::string> RunnerWatch::hints_of_own_runners(Time now) {
  std::set<std::string> hints;
  for (const auto& followed : fleet_.runs) {
    const fleet::Run& run = followed.second;
    const fleet::Repo& repo = fleet_.repos.at(run.repo);
    const auto suggests = [&](const auto& entry) { return suggests_own_runners(fleet_, run, entry.second, now); };
    if (std::ranges::none_of(run.jobs, suggests)) continue;
    hints.insert(repo.own_list);
    fleet::expect_own_runners(fleet_, repo);
  }
  return hints;
}

std::optional<Query> RunnerWatch::query(const Read& read) const {
  if (!fleet_.lists.contains(read.name)) return std::nullopt;
  const std::string path = owner_path(read.name) + "/actions/runners";
  return Query{read.endpoint == Endpoint::runners ? path : fmt::format("{}/{}", path, read.item)};
}

void RunnerWatch::succeeded(const Read& read, const Listing& listing, Time at) {
  RunnerList& list = fleet_.lists.at(read.name);
  const auto& runners = listing.as<fleet::RunnerReport>();
  if (read.endpoint == Endpoint::runners) {
    fleet::observe_runners(fleet_, list, runners, at);
    return;
  }
  // If it answers to another name now, the old name is gone.
  if (!list.runners.contains(runners.front().name)) fleet::observe_runner_deleted(list, read.item, at);
  fleet::observe_runner(fleet_, list, runners.front(), at);
}

Ending RunnerWatch::failed(const Read& read, const fleet::Failure& failure, Time at) {
  RunnerList& list = fleet_.lists.at(read.name);
  if (read.endpoint == Endpoint::runners) {
    fleet::observe_runners_failed(list, failure, at);
    const bool matters = fleet_.scopes.contains(list.owner) || list.health.last_success;
    return matters ? Ending::failed : skip_if_refused(failure);
  }
  // A 404 can also mean a lost permission, and then the list fails too.
  if (failure.trouble == fleet::Trouble::not_found && list.health.up())
    fleet::observe_runner_deleted(list, read.item, at);
  return Ending::failed;
}

}  // namespace

std::unique_ptr<Watch> runner_watch(fleet::Fleet& fleet) { return std::make_unique<RunnerWatch>(fleet); }

}  // namespace runnerwatch::github
