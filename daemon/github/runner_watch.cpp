#include "github/runner_watch.h"

#include <fmt/format.h>

#include "base/collections.h"
#include "fleet/jobs.h"
#include "fleet/observe.h"

namespace runnerwatch::github {

using fleet::RunnerList;

void RunnerWatch::plan(Planner& planner, Time now) {
  const Duration interval = fleet_.policy.interval;
  const auto hints = hints_of_own_runners(now);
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
  const Duration interval = fleet_.policy.interval;
  std::set<std::string> hints;
  for (const auto& [_, run] : fleet_.runs) {
    const fleet::Repo& repo = fleet_.repos.at(run.repo);
    const Time org_read_at = fleet_.lists.at(repo.org_list).health.read_at();
    const bool hinted = std::ranges::any_of(run.jobs, [&](const auto& entry) {
      const fleet::Job& job = entry.second;
      if (fleet::waits_for_runner(run, job, now))
        return now - job.queued_at >= fleet_.policy.detect.queue_wait - 2 * interval;
      // It was at work before and after a listing that doesn't have it.
      return fleet::runs_on_own_runner(run, job, now) && *job.started + interval < org_read_at &&
             job.seen_at + interval > org_read_at && !fleet_.list_holding(repo, job.runner_name);
    });
    if (!hinted) continue;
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

}  // namespace runnerwatch::github
