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
  const Time listed_at =
      fleet.lists.at(fleet::is_enterprise(job.pool.scope) ? job.pool.scope : repo.org_list).health.read_at();
  return job.status == fleet::JobStatus::running && *job.started + interval < listed_at &&
         job.seen_at + interval > listed_at && !fleet.list_holding(repo, job.runner_name);
}

// When a reading that still shows it offline will make it lost.
Time next_threshold(const fleet::Thresholds& thresholds, const fleet::Runner& runner) {
  if (!runner.offline() || runner.off_duty || (runner.ephemeral && !runner.busy)) return never;
  const bool in_job = runner.busy && runner.offline_for < thresholds.offline_after_in_job();
  const Duration left = (in_job ? thresholds.offline_after_in_job() : thresholds.offline_after) - runner.offline_for;
  return left > 0s ? runner.seen_at + left : never;
}

// Runner lists, and single runners that a list has missed.
class RunnerWatch final : public Watch {
 public:
  explicit RunnerWatch(fleet::Fleet& fleet) : Watch(fleet, {Endpoint::runners, Endpoint::runner}) {}

  void plan(Agenda& agenda, Time now) override;
  std::optional<Query> query(const Read& read) const override;
  void succeeded(const Read& read, const Listing& listing, Time at) override;
  Ending failed(const Read& read, const fleet::Failure& failure, Time at) override;

 private:
  // The repositories whose jobs suggest that they have runners of their own.
  std::set<std::string> hints_of_own_runners(Time now);
  Turn plan_suspects(Agenda& agenda, const RunnerList& list, Time next_listing) const;
  void sum_up(RunnerList& stand_in, Time now);
};

void RunnerWatch::plan(Agenda& agenda, Time now) {
  const Duration interval = fleet_.policy.interval;
  const auto hints = hints_of_own_runners(now);
  // To explain a run, runners matter only while one of its jobs waits or runs.
  if (fleet_.policy.focus && hints.empty()) return;
  for (auto& [owner, list] : fleet_.lists) {
    if (list.stands_in) {
      sum_up(list, now);
      continue;
    }
    const auto& read_at = list.health.last_success;
    Turn turn{.due = after(fleet_, read_at, list.period(interval)), .wanted = after(fleet_, read_at, interval)};
    if (list.on_demand && list.runners.empty() && list.health.up()) {
      turn = {hints.contains(owner) ? *read_at + discovery_period(fleet_.policy) : never};
    }
    agenda.plan(list.scope, {.endpoint = Endpoint::runners, .name = owner},
                sooner(turn, plan_suspects(agenda, list, turn.due)));
  }
}

// Runners that the list has missed, or that will pass a threshold before a long list is next read, are asked for by id.
// Where they outnumber its pages, the list's own turn is returned instead.
Turn RunnerWatch::plan_suspects(Agenda& agenda, const RunnerList& list, Time next_listing) const {
  std::vector<std::pair<const fleet::Runner*, Time>> suspects;
  for (const auto& [_, runner] : list.runners) {
    if (runner.to_confirm) {
      suspects.emplace_back(&runner, list.health.read_at());
    } else if (list.is_long() && runner.absences == 0) {
      const Time decisive = next_threshold(fleet_.policy.thresholds({list.scope, runner.pool}), runner);
      if (decisive < next_listing - fleet_.policy.interval / 10) suspects.emplace_back(&runner, decisive);
    }
  }
  Turn listing;
  const bool too_many = list.is_long() && suspects.size() > list.runners.size() / 100;
  for (const auto& [runner, due] : suspects) {
    if (too_many && runner->absences == 0) {
      listing.due = std::min(listing.due, std::max(due, list.health.read_at() + fleet_.policy.interval));
    } else {
      agenda.plan(list.scope, {.endpoint = Endpoint::runner, .item = runner->id, .name = list.owner}, {due});
    }
  }
  return listing;
}

// A user's runners can be seen if those of the repositories that have some can, and not every list is refused.
void RunnerWatch::sum_up(RunnerList& stand_in, Time now) {
  const fleet::Health& repositories = fleet_.scopes.at(stand_in.scope).repositories;
  const fleet::Failure* failure = repositories.last_success || !repositories.failure ? nullptr : &*repositories.failure;
  const fleet::Failure* any_failure = nullptr;
  bool any_read = false;
  bool all_tried = repositories.tried();
  for (const auto& [_, list] : fleet_.lists) {
    if (list.scope != stand_in.scope || list.stands_in) continue;
    all_tried = all_tried && list.health.tried();
    any_read = any_read || list.health.up();
    if (list.health.failure) any_failure = &*list.health.failure;
    if (list.health.failure && !list.runners.empty()) failure = any_failure;
  }
  if (!failure && !any_read) failure = any_failure;
  if (failure) {
    fleet::observe_runners_failed(stand_in, *failure, now);
  } else if (all_tried || stand_in.health.tried()) {
    fleet::observe_runners(fleet_, stand_in, {}, now);
  }
}

std::set<std::string> RunnerWatch::hints_of_own_runners(Time now) {
  std::set<std::string> hints;
  const auto reads_all = [](const auto& rule) { return rule.second.own_runners == true; };
  if (std::ranges::any_of(fleet_.policy.repo_rules, reads_all)) {
    for (const auto& [_, repo] : fleet_.repos) {
      if (fleet_.policy.reads_own_runners(repo.scope) != true) continue;
      hints.insert(repo.own_list);
      fleet::expect_own_runners(fleet_, repo);
    }
  }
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
    const bool matters =
        fleet_.scopes.contains(list.owner) || !list.runners.empty() || (list.health.last_success && !list.on_demand);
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
