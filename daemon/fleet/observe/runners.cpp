#include "fleet/observe/observer.h"

namespace runnerwatch::fleet {
namespace {

// Pages shift, so one absence proves nothing. But machines can leave by the hundred, and each look by id is charged.
constexpr std::size_t most_confirmed_by_id = 5;
constexpr int absences_of_a_gone_ephemeral_runner = 2;
constexpr int absences_of_a_gone_runner = 4;

// How much of the time between two readings things may be taken to have stayed as they were.
// One lost reading is forgiven; an outage is not.
Duration vouched_for(const Fleet& fleet, const RunnerList& list, Time before, Time at) {
  const Duration interval = fleet.policy.interval;
  const bool was_blind = list.health.failed_at >= before && at - before > list.period(interval) + 3 * interval / 2;
  return std::min(at - before, interval * (was_blind ? 1 : 4));
}

// An organisation's list may repeat its enterprise's runners.
bool belongs_to_an_enterprise(const Fleet& fleet, const RunnerList& list, const RunnerReport& report) {
  return std::ranges::any_of(fleet.policy.enterprises, [&](const std::string& enterprise) {
    const Runner* same = is_enterprise(list.owner) ? nullptr : find_in(fleet.lists.at(enterprise).runners, report.name);
    return same && same->id == report.id;
  });
}

template <typename Test>
void let_go(RunnerList& list, Time at, Test is_gone) {
  std::erase_if(list.runners, [&](const auto& entry) {
    if (!is_gone(entry.second)) return false;
    note_departure(list, entry.second, at);
    return true;
  });
}

// For a reading that shows it idle. It may have gone straight from a known job, whose end can be read later, to
// another.
void note_unseen_job(Work& work, bool was_busy, Duration period, Time at) {
  const bool began_from_idle = was_busy && work.last_work < work.last_idle;
  const bool outlasted_its_job = work.last_work <= work.last_job_end && work.last_job_end != long_ago &&
                                 work.last_job_end + period / 2 < work.last_busy &&
                                 work.unseen_job_ended < work.last_busy;
  if (!began_from_idle && !outlasted_its_job) return;
  work.unseen_job_began = std::min(began_from_idle ? work.busy_since : work.last_job_end + period, work.last_busy);
  work.unseen_job_ended = at;
}

// First those whose incident hangs on it, then those that are known to be static.
void choose_absences_to_confirm(RunnerList& list) {
  std::vector<Runner*> absent;
  for (auto& [_, runner] : list.runners) {
    runner.to_confirm = false;
    if (runner.absences > 0 && !runner.ephemeral) absent.push_back(&runner);
  }
  std::ranges::stable_sort(absent, std::greater{}, [](const Runner* runner) {
    return std::tuple(runner->offline() && runner->presence.ever_online, runner->service.reused, runner->absences);
  });
  absent.resize(std::min(absent.size(), most_confirmed_by_id));
  for (Runner* runner : absent) runner->to_confirm = true;
}

}  // namespace

void Observer::take_runner(const RunnerList& known, const RunnerReport& report, Time at) {
  RunnerList& list = own(known);
  const auto [entry, is_new] = list.runners.try_emplace(report.name);
  Runner& runner = entry->second;
  if (is_new) {
    runner.first_seen = runner.seen_at = at;
    forget_as_unlisted(fleet_, report.name);
  }
  if (at < runner.seen_at) return;
  const bool is_replaced = !is_new && report.id != runner.id;
  if (is_replaced) note_replacement(list, runner, at);
  const auto before = std::exchange<RunnerReport>(runner, report);
  list.gives_versions = list.gives_versions || report.version;
  if (!runner.version) runner.version = runner.learnt_version;
  if (before.version && before.version != runner.version) runner.version_changed_at = at;
  place_runner(fleet_, list, runner, at);
  if (is_new || is_replaced) {
    note_arrival(list, runner, at);
    place_runner(fleet_, list, runner, at);
  }

  const Duration vouched = vouched_for(fleet_, list, runner.seen_at, at);
  note_status(fleet_.policy, {list.scope, runner.pool}, runner, before, vouched, at);
  if (before.online && !runner.online)
    runner.presence.last_online = std::max(runner.presence.last_online, list.health.read_at());
  Work& work = runner.work;
  if (!runner.busy && !runner.ephemeral) note_unseen_job(work, before.busy, list.period(fleet_.policy.interval), at);
  if (vouched < at - runner.seen_at) work.idle_since = work.busy_since = never;
  work.idle_since = runner.online && !runner.busy ? std::min(work.idle_since, at) : never;
  work.busy_since = runner.online && runner.busy ? std::min(work.busy_since, at) : never;
  (runner.busy ? work.last_busy : work.last_idle) = at;
  runner.seen_at = at;
  runner.absences = 0;
  runner.to_confirm = false;
  note_reading(list, runner, before.busy && !is_replaced);
}

void Observer::take_runners(const RunnerList& known, const std::vector<RunnerReport>& listing, Time at) {
  RunnerList& list = own(known);
  if (at <= list.health.read_at()) return;
  for (const RunnerReport& report : listing) {
    const auto larger_runner = report.labels.empty() ? larger_runner_named_in(report.name) : std::nullopt;
    if (larger_runner) note_larger_runner(fleet_.orgs.at(owner_of(list.scope)), *larger_runner);
    if (larger_runner || belongs_to_an_enterprise(fleet_, list, report)) {
      list.runners.erase(report.name);
    } else {
      take_runner(list, report, at);
    }
  }
  for (auto& [_, runner] : list.runners) runner.absences += runner.seen_at < at ? 1 : 0;
  let_go(list, at, [](const Runner& runner) {
    return runner.absences >= (runner.ephemeral ? absences_of_a_gone_ephemeral_runner : absences_of_a_gone_runner);
  });
  choose_absences_to_confirm(list);
  // A scope can have several lists, and the time must be counted once.
  const bool keeps_time = list.owner == list.scope && list.health.last_success;
  review_pools(fleet_, list.scope, keeps_time ? vouched_for(fleet_, list, list.health.read_at(), at) : Duration{}, at);
  list.health.succeed(at);
  list.server = fleet_.server;
}

void Observer::take_deletion_of_runner(const RunnerList& list, Id runner, Time at) {
  let_go(own(list), at, [&](const Runner& each) { return each.id == runner && each.seen_at < at; });
}

void Observer::take_failure_of_runners(const RunnerList& known, const Failure& failure, Time at) {
  RunnerList& list = own(known);
  list.health.fail(failure, at);
  // Stored runners that this credential is never shown would hold their incidents open for good.
  if (failure.is_refusal() && !list.health.last_success && at - list.health.failing_since > one_day)
    list.runners.clear();
}

void Observer::take_drain(const std::string& runner, OutOfService drain) {
  for (const auto& [_, list] : fleet_.lists) {
    if (const Runner* listed = find_in(list.runners, runner); listed && drain.is_in(list.owner))
      drain.offered = listed->offered;
  }
  if (const OutOfService* earlier = fleet_.drain_of(runner, drain.list))
    drain.offered = drain.offered.with(earlier->offered);
  fleet_.drains[runner] = std::move(drain);
}

void Observer::take_return(const std::string& runner, Time at) {
  std::erase_if(fleet_.drains,
                [&](const auto& drain) { return drain.second.returned_at < at - compare::Results::kept_for; });
  if (!fleet_.drain_of(runner)) return;
  OutOfService& drain = fleet_.drains.at(runner);
  drain.returned_at = at;
  // It gets the time to come back that any runner has.
  for (auto& [_, list] : fleet_.lists) {
    Runner* listed = find_in(list.runners, runner);
    if (!listed || !drain.is_in(list.owner)) continue;
    listed->flapping = {};
    if (listed->presence.offline_since != never) listed->presence.offline_since = at;
    listed->presence.offline_for = {};
  }
}

void Observer::expect_own_runners(const Repo& repo) {
  if (fleet_.policy.reads_own_runners(repo.scope) == false) return;
  fleet_.lists.try_emplace(repo.own_list, RunnerList{.owner = repo.own_list, .scope = repo.scope, .on_demand = true});
}

void Observer::take_groups(const Org& org, const std::vector<GroupReport>& listing) {
  auto& groups = own(org).groups;
  auto before = std::exchange(groups, {});
  for (const GroupReport& report : listing)
    static_cast<GroupReport&>(groups[report.id] = std::move(before[report.id])) = report;
}

void Observer::take_members(const Group& group, const std::vector<RepoReport>& listing) {
  own(group).repos.clear();
  for (const RepoReport& repo : listing) own(group).repos.insert(repo.id);
}

void Observer::take_members(const Group& group, const std::vector<RunnerReport>& listing) {
  own(group).runners.clear();
  for (const RunnerReport& runner : listing) own(group).runners.insert(runner.id);
}

void Observer::take_latest_version(const Version& latest, Time at) {
  Versions& versions = fleet_.versions;
  if (versions.latest != latest) versions.latest_since = at;
  versions.latest = latest;
  versions.health.succeed(at);
}

void Observer::take_runner_version(const Job& job, const Version& version) {
  own(job).runner_version = version;
  if (Pool* pool = find_in(fleet_.pools, job.pool); pool && job.runner_ephemeral && job.started)
    note_image(*pool, version, *job.started);
  Runner* runner = fleet_.runner_of(job);
  if (!runner || runner->version != runner->learnt_version || job.ended() < runner->version_learnt_at) return;
  if (runner->version && runner->version != version) runner->version_changed_at = job.ended();
  runner->version = runner->learnt_version = version;
  runner->version_learnt_at = job.ended();
}

void Observer::take_version_warning(const Job& job, const VersionWarning& warning) {
  take_runner_version(job, warning.running);
  // It stands in until GitHub says which is the latest.
  Versions& versions = fleet_.versions;
  if (!versions.health.last_success && versions.latest < warning.latest) versions.latest = warning.latest;
}

}  // namespace runnerwatch::fleet
