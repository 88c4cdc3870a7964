#include "detect/queue_cause.h"

#include "detect/wait.h"

namespace runnerwatch::detect {
namespace {

using fleet::RunnerList;
using fleet::RunnerState;
using fleet::RunnerView;
using Why = WaitReason::Why;

bool is_online(const RunnerView& view) { return view.runner->online; }

Clue unreadable(const RunnerList& list) {
  Clue clue{.kind = Clue::Kind::list_unreadable, .name = list.owner, .repo = list.of_repository() ? list.owner : ""};
  if (list.health.failure) clue.names = {list.health.failure->message};
  return clue;
}

QueueCause unknown_because(WaitReason reason, Clue clue) {
  return {"unknown", Severity::warning, std::move(reason), {std::move(clue)}};
}

std::optional<QueueCause> unknown(const Wait& wait) {
  for (const RunnerList* list : wait.lists) {
    // A list that was only tried on the off chance matters once it has shown runners.
    const bool matters =
        holds(fleet::essential_lists(wait.overview.fleet, wait.repo.scope), list) || !list->runners.empty();
    // Not so the organisation's when it is forbidden, and nothing else could serve the job. A person has no list: 404.
    const bool is_shared =
        fleet::is_enterprise(list->owner) || (list->owner == wait.repo.org_list && list->health.failure &&
                                              list->health.failure->trouble == fleet::Trouble::forbidden);
    const bool last_hope = is_shared && wait.matching.empty();
    if (!(matters || last_hope) || !wait.overview.visibility.is_unreadable(*list)) continue;
    return unknown_because({.why = Why::runners_unreadable, .failure = list->health.failure}, unreadable(*list));
  }
  if (wait.job.labels.empty()) return unknown_because({Why::only_a_group}, {Clue::Kind::group_unknown});
  const Runners unclear = those(wait.usable, [](const RunnerView& view) { return view.state == RunnerState::unknown; });
  if (!unclear.empty() && those(wait.usable, is_online).empty())
    return unknown_because({Why::unknown_status}, {.kind = Clue::Kind::runners, .names = names_of(unclear)});
  if (!wait.history || wait.history->unlisted_runner.empty() || is_autoscaled(wait)) return std::nullopt;
  if (!wait.history->unlisted_seen_at_work && !wait.pools.empty()) return std::nullopt;
  return unknown_because({Why::runners_unwatched},
                         {Clue::Kind::ran_on_unwatched_runner, wait.history->unlisted_runner});
}

// The fewer labels it lacks the nearer it is, and then the closer those are to a misspelling of its own.
std::pair<std::size_t, std::size_t> distance(const fleet::Labels& lacks, const fleet::Labels& offer) {
  std::size_t edits = 0;
  for (const std::string& lacked : lacks.names()) {
    std::size_t least = lacked.size();
    for (const std::string& offered : offer.names()) least = std::min(least, edit_distance(lacked, offered));
    edits += least;
  }
  return {lacks.names().size(), edits};
}

// For a job that no runner matches: the pool that comes closest, and what it lacks.
Clue nearest_pool(const Wait& wait) {
  std::pair<std::size_t, std::size_t> least;
  const fleet::Labels& wanted = wait.job.labels;
  const fleet::ScopedName* nearest = nullptr;
  fleet::Labels lacking = wanted;
  for (const auto& [name, pool] : wait.overview.pools) {
    const bool in_reach =
        std::ranges::any_of(pool.runners, [&](const fleet::RunnerView& view) { return holds(wait.lists, view.list); });
    if (!in_reach || !pool.pool) continue;
    for (const fleet::Labels& offer : pool.pool->offers) {
      fleet::Labels lacks = wanted.without(offer);
      if (lacks.empty() || (nearest && distance(lacks, offer) >= least)) continue;
      least = distance(lacks, offer);
      nearest = &name;
      lacking = std::move(lacks);
    }
  }
  for (const fleet::PoolEntry* pool : wait.pools) {
    if (wait.overview.pools.at(pool->first).runners.empty())
      return {Clue::Kind::pool_has_no_runner, fleet::title_of(wait.overview.fleet, pool->first)};
  }
  if (!nearest) return {.kind = Clue::Kind::repo_has_no_runner, .repo = wait.repo.name};
  return {Clue::Kind::nearest_pool, fleet::title_of(wait.overview.fleet, *nearest), lacking.names()};
}

std::optional<QueueCause> no_matching_runner(const Wait& wait) {
  using enum Clue::Kind;
  if (!wait.matching.empty()) return std::nullopt;
  const fleet::Fleet& fleet = wait.overview.fleet;
  const bool may_be_a_typo = !wait.precedent && (!wait.history || wait.history->starts.empty());
  QueueCause cause{
      .cause = "no_matching_runner",
      .reason = {.why = Why::no_match, .count = wait.job.labels.names().size(), .may_be_a_typo = may_be_a_typo},
      .clues = {may_be_a_typo ? detect::nearest_pool(wait) : Clue{labels_ran_before}}};
  for (const std::string& label : wait.job.labels.names()) {
    if (may_be_a_typo && contains(label, ",")) cause.clues.push_back({label_has_a_comma, label});
  }
  for (const RunnerList* list : wait.lists) {
    if (wait.overview.visibility.is_unreadable(*list)) cause.clues.push_back(unreadable(*list));
  }
  if (!fleet.lists.contains(wait.repo.own_list))
    cause.clues.push_back(
        {fleet.policy.reads_own_runners(wait.repo.scope) == false ? own_list_left_out : own_list_unread});
  return cause;
}

std::optional<QueueCause> all_drained(const Wait& wait) {
  if (wait.drained.empty() || !wait.matching.empty()) return std::nullopt;
  return QueueCause{.cause = "all_drained", .reason = {Why::drained, wait.drained.size()}};
}

std::optional<QueueCause> group_denied(const Wait& wait) {
  using enum Clue::Kind;
  if (!wait.allowed.empty()) return std::nullopt;
  QueueCause cause{
      .cause = "group_denied", .reason = {Why::group_denies, wait.matching.size()}, .runners = wait.matching};
  constexpr std::array kinds{group_selects_repos, group_allows_no_public_repos, group_selects_workflows};
  std::map<std::string, Clue> by_group;
  bool are_closed = true;
  for (const RunnerView* view : wait.matching) {
    const auto [group, by, workflow] = *fleet::denial(wait.overview.fleet, *view->list, *view->runner, wait.job);
    by_group[group->name] = {kinds.at(static_cast<std::size_t>(by)), group->name, workflow, wait.repo.name};
    are_closed = are_closed && by == fleet::Denial::By::selected_repos && group->repos.empty();
  }
  if (are_closed) cause.reason.why = Why::group_is_closed;
  for (auto& [_, clue] : by_group) cause.clues.push_back(std::move(clue));
  return cause;
}

std::optional<QueueCause> version_blocked(const Wait& wait) {
  if (!wait.usable.empty()) return std::nullopt;
  const fleet::Runner& runner = *wait.allowed.front()->runner;
  return QueueCause{.cause = "version_blocked",
                    .reason = {Why::too_old, wait.allowed.size()},
                    .clues = {{.kind = Clue::Kind::version_cut_off,
                               .name = runner.version->text(),
                               .at = *passed_cutoff(wait.overview, runner.version)},
                              {.kind = Clue::Kind::runners, .names = names_of(wait.allowed)}},
                    .runners = wait.allowed,
                    .unavailable = wait.allowed};
}

std::optional<QueueCause> all_offline(const Wait& wait) {
  if (!those(wait.usable, is_online).empty()) return std::nullopt;
  // Where long waits are usual, the wait alone doesn't show that this is more than a reboot between two jobs.
  const Runners just_gone = those(wait.usable, [&](const RunnerView& view) {
    const fleet::Presence& presence = view.runner->presence;
    return presence.last_online > wait.job.queued_at && !presence.off_duty &&
           presence.offline_for < wait.thresholds.offline_after;
  });
  if (!just_gone.empty()) {
    QueueCause full = full_queue(wait, {Why::just_offline, just_gone.size()}, {}, just_gone);
    if (full.severity == Severity::info) return full;
  }
  QueueCause cause{.cause = "all_offline",
                   .reason = {Why::offline, wait.usable.size()},
                   .clues = {{.kind = Clue::Kind::offline, .names = names_of(wait.usable)}},
                   .runners = wait.usable,
                   .unavailable = wait.usable};
  if (std::ranges::all_of(wait.usable, [](const RunnerView* view) { return view->runner->presence.off_duty; })) {
    cause.clues.push_back({Clue::Kind::off_hours});
    cause.reason.is_off_duty = true;
  }
  return cause;
}

bool was_just_at_work(const Wait& wait) {
  const Time lately = wait.overview.now - wait.thresholds.handover();
  return std::ranges::any_of(wait.pools, [&](const fleet::PoolEntry* pool) {
    return std::ranges::any_of(wait.overview.pools.at(pool->first).jobs, [&](const fleet::Job* job) {
      return job->conclusion == "success" && job->completed > lately;
    });
  });
}

// Before it retires a version, GitHub gives it no jobs for hours at a time, and no route tells when.
void tie_to_brownout(QueueCause& cause, const Wait& wait) {
  const fleet::Fleet& fleet = wait.overview.fleet;
  const auto is_being_retired = [&](const RunnerView* view) {
    const auto& version = view->runner->version;
    const auto& latest = fleet.versions.latest;
    if (!version || !(version < latest)) return false;
    const fleet::CutoffReport* cutoff = find_in(fleet.versions.cutoffs, *version);
    return (cutoff && cutoff->last_job.value_or(never) < wait.overview.now + 30 * one_day) ||
           version->major != latest->major || latest->minor - version->minor >= wait.thresholds.versions_behind;
  };
  if (!std::ranges::all_of(cause.runners, is_being_retired)) return;
  const RunnerView& first = *cause.runners.front();
  cause.outdated = Key{"runner_outdated", first.list->scope, first.runner->version->text()};
  cause.reason.brownout_of = first.runner->version;
  cause.clues.push_back({Clue::Kind::version_in_brownout, fleet.versions.latest->text()});
}

// A runner can be listed as idle in mid-job. So it isn't taken for idle while its last job's end is unread, nor for
// `queue_wait` while it may have taken a job that is.
void leave_out_those_in_doubt(Runners& idle, const Wait& wait) {
  const fleet::Fleet& fleet = wait.overview.fleet;
  if (idle.empty() || !fleet.policy.can_wait()) return;
  const Time lately = wait.overview.now - wait.thresholds.queue_wait;
  bool has_an_unread_run = false;
  std::set<std::string_view> just_at_work;
  for (const auto& [_, run] : fleet.runs) {
    has_an_unread_run = has_an_unread_run || (!run.completed() && !run.health.tried());
    if (!run.completed() || run.updated < wait.overview.now - wait.thresholds.handover()) continue;
    for (const auto& [id, job] : run.jobs) {
      if (job.status == fleet::JobStatus::running) just_at_work.insert(job.runner_name);
    }
  }
  std::erase_if(idle, [&](const RunnerView* view) {
    const fleet::Runner& runner = *view->runner;
    const auto may_have_taken_one = [&](const auto& queue) {
      const auto is_unread = [&](const fleet::Job* job) { return job->seen_at < runner.free_since(); };
      return runner.offered.covers(queue.second.jobs.front()->labels) &&
             std::ranges::any_of(queue.second.jobs, is_unread);
    };
    return just_at_work.contains(runner.name) ||
           (runner.free_since() > lately &&
            (has_an_unread_run || std::ranges::any_of(wait.overview.queues, may_have_taken_one)));
  });
}

std::optional<QueueCause> not_dispatching(const Wait& wait) {
  // Pods that crash and are replaced are idle in every reading, though none of them twice.
  const bool none_works =
      wait.must_decide && !was_just_at_work(wait) && std::ranges::all_of(wait.usable, [](const RunnerView* view) {
        return view->runner->ephemeral && view->state != RunnerState::busy;
      });
  const fleet::Policy& policy = wait.overview.fleet.policy;
  Runners idle = those(wait.usable, [&](const RunnerView& view) {
    const fleet::Runner& runner = *view.runner;
    const bool lasting = runner.is_free(policy, wait.thresholds) &&
                         policy.has_lasted(wait.job.seen_at - runner.work.idle_since, 1ms) && !view.job;
    return view.state == RunnerState::idle && (none_works || lasting);
  });
  if (!none_works) leave_out_those_in_doubt(idle, wait);
  if (idle.empty()) return std::nullopt;
  const bool knows_groups = wait.overview.fleet.orgs.at(wait.repo.org_list).groups_health.up();
  QueueCause cause{.cause = "not_dispatching",
                   .reason = {.why = Why::idle, .count = idle.size(), .knows_groups = knows_groups},
                   .clues = {{.kind = Clue::Kind::idle, .names = names_of(idle)}},
                   .runners = idle};
  tie_to_brownout(cause, wait);
  return cause;
}

bool has_idle_runner(const Wait& wait) {
  return std::ranges::any_of(wait.usable, [](const RunnerView* view) { return view->state == RunnerState::idle; });
}

QueueCause with_drained_runners(QueueCause cause, const Wait& wait) {
  if (!wait.drained.empty())
    cause.clues.insert(cause.clues.begin(), {.kind = Clue::Kind::drained, .names = wait.drained});
  return cause;
}

std::optional<QueueCause> first_that_holds(const Wait& wait) {
  constexpr std::array in_order{unknown,      not_scaling,     all_drained, no_matching_runner,
                                group_denied, version_blocked, all_offline, not_dispatching};
  for (const auto rule : in_order) {
    if (std::optional<QueueCause> found = rule(wait)) return with_drained_runners(std::move(*found), wait);
  }
  // One that has only just come free is between two jobs.
  const auto may_be_idle_for_good = [&](const RunnerView* view) {
    return view->state == RunnerState::idle &&
           view->runner->free_since() <= wait.overview.now - wait.thresholds.handover();
  };
  const bool is_in_doubt =
      std::ranges::any_of(wait.usable, may_be_idle_for_good) || (has_idle_runner(wait) && is_autoscaled(wait));
  return is_in_doubt && !wait.must_decide ? std::nullopt : std::optional(with_drained_runners(all_busy(wait), wait));
}

}  // namespace

std::optional<QueueCause> why_waiting(const fleet::Overview& overview, const fleet::Job& job, Time decide_by) {
  Wait wait = gather(overview, job);
  wait.must_decide = overview.now >= decide_by || !overview.fleet.policy.can_wait();
  return awaits_a_list(wait) ? std::nullopt : first_that_holds(wait);
}

std::optional<QueueCause> why_waiting_so_far(const fleet::Overview& overview, const fleet::Job& job,
                                             const fleet::Job* precedent) {
  Wait wait = gather(overview, job);
  wait.must_decide = true;
  wait.precedent = precedent;
  const auto was_tried = [](const RunnerList* list) { return list->on_demand || list->health.tried(); };
  if (!std::ranges::all_of(wait.lists, was_tried)) return std::nullopt;
  std::optional<QueueCause> found = first_that_holds(wait);
  if (found->cause != "all_busy" || !has_idle_runner(wait) || fleet::is_overdue(overview.fleet, job)) return found;
  return QueueCause{.cause = "runner_free", .severity = Severity::info, .reason = {Why::runner_free}};
}

Machines QueueCause::machines() const {
  Machines machines;
  for (const fleet::RunnerView* view : runners) machines.add(*view->runner);
  return machines;
}

}  // namespace runnerwatch::detect
