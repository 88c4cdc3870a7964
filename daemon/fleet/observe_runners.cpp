#include "base/collections.h"
#include "fleet/observe.h"
#include "fleet/pools.h"

namespace runnerwatch::fleet {
namespace {

// How much of the time since its last reading a runner may be taken to have stayed as it was.
Duration vouched_for(const Fleet& fleet, const RunnerList& list, const Runner& runner, Time at) {
  const bool was_blind = list.last_failure >= runner.seen_at;
  return std::min(at - runner.seen_at, fleet.policy.interval * (was_blind ? 1 : 4));
}

void note_flags(Runner& runner, Duration vouched, Time at) {
  if (runner.online) {
    runner.ever_online = true;
    runner.offline_since = never;
    runner.offline_for = {};
  } else if (runner.offline_since == never) {
    runner.offline_since = at;
  } else {
    runner.offline_for += std::clamp(at - runner.offline_since, Duration{}, vouched);
  }
  runner.idle_since = runner.online && !runner.busy ? std::min(runner.idle_since, at) : never;
}

void forget_as_unlisted(Fleet& fleet, const std::string& runner_name) {
  for (auto& [_, queue] : fleet.queues) {
    if (queue.unlisted_runner == runner_name) queue.unlisted_runner.clear();
  }
}

}  // namespace

void observe_runner(Fleet& fleet, RunnerList& list, const RunnerReport& report, Time at) {
  const auto [entry, is_new] = list.runners.try_emplace(report.name);
  Runner& runner = entry->second;
  if (is_new) {
    runner.first_seen = runner.seen_at = at;
    forget_as_unlisted(fleet, report.name);
  }
  if (at < runner.seen_at) return;
  static_cast<RunnerReport&>(runner) = report;
  note_flags(runner, vouched_for(fleet, list, runner, at), at);
  runner.seen_at = at;
  runner.absences = 0;
  place_runner(fleet, list.scope, runner, at);
}

void observe_runners(Fleet& fleet, RunnerList& list, const std::vector<RunnerReport>& listing, Time at) {
  if (at <= list.health.read_at()) return;
  for (const RunnerReport& report : listing) observe_runner(fleet, list, report, at);
  for (auto& [_, runner] : list.runners) runner.absences += runner.seen_at < at ? 1 : 0;
  // Pages shift, so one absence proves nothing. A static runner's is confirmed by id; ephemeral ones are too many.
  std::erase_if(list.runners, [](const auto& entry) { return entry.second.ephemeral && entry.second.absences >= 2; });
  list.health.succeed(at);
  list.held_since = never;
  review_pools(fleet, list.scope);
}

void observe_runner_deleted(RunnerList& list, Id runner, Time at) {
  std::erase_if(list.runners,
                [&](const auto& entry) { return entry.second.id == runner && entry.second.seen_at < at; });
}

void observe_runners_failed(RunnerList& list, const Failure& failure, Time at) {
  list.health.fail(failure, at);
  list.last_failure = at;
}

void expect_own_runners(Fleet& fleet, const Repo& repo) {
  fleet.lists.try_emplace(repo.own_list, RunnerList{.owner = repo.own_list, .scope = repo.scope, .on_demand = true});
}

void observe_work(Runner& runner, Time worked_at) {
  if (worked_at <= runner.last_work) return;
  runner.last_work = worked_at;
  if (worked_at > runner.first_seen) runner.ever_online = true;
  if (worked_at > runner.idle_since) runner.idle_since = never;
  if (worked_at > runner.offline_since) {
    runner.offline_since = worked_at;
    runner.offline_for = std::clamp(runner.seen_at - worked_at, Duration{}, runner.offline_for);
  }
}

}  // namespace runnerwatch::fleet
