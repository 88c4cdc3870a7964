#include "detect/wait.h"

namespace runnerwatch::detect {
namespace {

using fleet::RunnerView;

// At a first start, a full queue is given this many times `queue_wait` for its past to be filled in.
constexpr int patience_with_the_past = 3;

// One of several runners needs less of an overrun, since all of them together seldom have any.
bool seems_stuck(const Wait& wait, const RunnerView& view, std::size_t among) {
  const fleet::Fleet& fleet = wait.overview.fleet;
  if (view.state != fleet::RunnerState::busy) return false;
  if (!view.job) return is_long_busy_with_nothing(wait.overview, view);
  const auto usual = known_length_of(fleet, *view.job);
  if (!usual || has_ended_as_late_before(fleet, *view.job)) return false;
  const Duration margin = std::max(usual->longest, wait.thresholds.queue_wait) / static_cast<std::int64_t>(among);
  return view.job->seen_at - *view.job->started > usual->longest + margin;
}

// A job that has only just begun hasn't been read yet, and `explain` by itself reads no other run.
bool shows_no_job(const Wait& wait, const RunnerView& view) {
  const fleet::Work& work = view.runner->work;
  return wait.overview.fleet.scopes.at(wait.repo.scope).run_lists.last_success &&
         view.state == fleet::RunnerState::busy && !view.job &&
         std::max({work.last_idle, work.last_work, work.last_job_end}) < wait.overview.now - wait.thresholds.handover();
}

bool may_be_standing_still(const Wait& wait, const RunnerView& view) {
  return view.job && *view.job->started < wait.job.queued_at && !known_length_of(wait.overview.fleet, *view.job);
}

WaitReason::Load load_of(const Wait& wait, const Runners& runners) {
  const auto all = [&](auto test) {
    return !runners.empty() && those(runners, std::bind_front(test, std::cref(wait))).size() == runners.size();
  };
  if (all(shows_no_job)) return WaitReason::Load::no_job;
  return !is_autoscaled(wait) && all(may_be_standing_still) ? WaitReason::Load::jobs_may_hang
                                                            : WaitReason::Load::jobs_at_work;
}

std::vector<std::string> leavers_of(const Wait& wait) {
  std::vector<std::string> names;
  for (const fleet::PoolEntry* pool : wait.pools) {
    for (const fleet::LeaverView& each : wait.overview.pools.at(pool->first).leavers) names.emplace_back(each.name);
  }
  return names;
}

// More runners are no remedy while those that there should be are out of action.
void tie_to_missing_runners(QueueCause& cause, const Wait& wait, const Runners& stuck) {
  const Runners offline = those(wait.usable, [](const RunnerView& view) { return view.runner->offline(); });
  const Runners down = those(offline, [](const RunnerView& view) { return !view.runner->ephemeral; });
  const Runners too_old = those(wait.allowed, [&](const RunnerView& view) {
    return passed_cutoff(wait.overview, view.runner->version).has_value();
  });
  const std::vector<std::string> left = leavers_of(wait);
  if (!offline.empty()) cause.clues.push_back({.kind = Clue::Kind::offline, .names = names_of(offline)});
  if (!left.empty()) cause.clues.push_back({.kind = Clue::Kind::unregistered, .names = left});
  if (!too_old.empty()) cause.clues.push_back({.kind = Clue::Kind::too_old, .names = names_of(too_old)});
  if (!is_a_telling_share(offline.size() + stuck.size() + too_old.size() + left.size(),
                          wait.allowed.size() + left.size()))
    return;

  for (const Runners* some : {&stuck, &offline, &too_old})
    std::ranges::copy(*some, std::back_inserter(cause.unavailable));
  cause.reason.out_of_action = {names_of(stuck), left, names_of(down), names_of(too_old)};
  cause.reason.is_off_duty =
      std::ranges::all_of(down, [](const RunnerView* view) { return view->runner->presence.off_duty; });
}

}  // namespace

QueueCause full_queue(const Wait& wait, WaitReason reason, Clues clues, Runners runners) {
  const fleet::Fleet& fleet = wait.overview.fleet;
  const auto usual = fleet::usual_of(fleet, wait.job).longest;
  const Duration limit = fleet::unusual_wait(wait.thresholds, usual);
  const Duration so_far = wait.job.confirmed_wait();
  reason.load = load_of(wait, runners);
  reason.is_autoscaled = is_autoscaled(wait);
  reason.is_near_expiry = so_far >= fleet::wait_near_expiry;
  reason.has_busy_wait = wait.thresholds.busy_wait.has_value();
  QueueCause cause{.cause = "all_busy",
                   .severity = Severity::warning,
                   .reason = std::move(reason),
                   .clues = std::move(clues),
                   .runners = std::move(runners),
                   .is_full = true};
  if (usual) cause.clues.push_back({.kind = Clue::Kind::usual_wait, .usual = *usual});
  if (contains(wait.job.name, " (") && fleet::has_a_running_leg(fleet, wait.job))
    cause.clues.push_back({Clue::Kind::matrix_may_hold_it});
  const bool awaits_the_past =
      fleet.usual.is_being_learnt && !wait.thresholds.busy_wait && so_far < fleet::wait_near_expiry &&
      !fleet.policy.has_lasted(wait.overview.now - fleet.started, patience_with_the_past * wait.thresholds.queue_wait);
  if (so_far < limit && limit > wait.thresholds.queue_wait) {
    cause.severity = Severity::info;
    cause.reason.usual_until = limit;
  } else if (awaits_the_past) {
    cause.severity = Severity::info;
    cause.clues.push_back({Clue::Kind::history_is_unread});
  }
  return cause;
}

QueueCause all_busy(const Wait& wait) {
  const Runners online = those(wait.usable, [](const RunnerView& view) { return view.runner->online; });
  const bool some_are_offline = std::ranges::any_of(wait.usable, is_offline);
  const auto stuck_among = [&](std::size_t runners) {
    return those(online, [&](const RunnerView& view) { return seems_stuck(wait, view, runners); });
  };
  const bool is_stalled = stuck_among(online.size()).size() == online.size();
  const WaitReason reason{.why = is_stalled ? WaitReason::Why::stuck : WaitReason::Why::busy,
                          .count = online.size(),
                          .some_are_offline = some_are_offline};
  QueueCause cause =
      is_stalled ? QueueCause{.cause = "all_busy", .severity = Severity::warning, .reason = reason, .runners = online}
                 : full_queue(wait, reason, {{.kind = Clue::Kind::busy, .names = names_of(online)}}, online);
  const Runners stuck = is_stalled ? online : stuck_among(1);
  constexpr std::size_t most_described = 3;
  for (const RunnerView* view : std::span(stuck).first(std::min(stuck.size(), most_described)))
    cause.clues.push_back(overrun_of(wait.overview.fleet, *view));
  tie_to_missing_runners(cause, wait, stuck);
  return cause;
}

}  // namespace runnerwatch::detect
