#include "detect/wait.h"

namespace runnerwatch::detect {
namespace {

using fleet::PoolEntry;
using fleet::RunnerState;
using fleet::RunnerView;

std::vector<const PoolEntry*> autoscaled_pools(const Wait& wait) {
  return those(wait.pools, [](const PoolEntry& pool) { return pool.second.is_autoscaled(); });
}

// An ephemeral runner in mid-job, or just past it, will never take another. A static one will, but where it shares an
// autoscaler's pool, that should have added a runner by now.
bool explains_the_wait(const Wait& wait, const RunnerView& view) {
  const fleet::Work& work = view.runner->work;
  const bool is_leaving = view.runner->ephemeral &&
                          std::max(work.last_busy, work.last_job_end) > wait.overview.now - wait.thresholds.handover();
  if (view.state != RunnerState::busy) return view.state == RunnerState::idle && !is_leaving;
  const fleet::Pool* pool = wait.overview.pools.at({view.list->scope, view.runner->pool}).pool;
  return !view.runner->ephemeral && !(pool && pool->is_autoscaled());
}

Time latest_start(const Runners& busy) {
  Time latest = long_ago;
  for (const RunnerView* view : busy) {
    const fleet::Runner& runner = *view->runner;
    if (view->job || runner.service.newcomer)
      latest = std::max(latest, view->job ? *view->job->started : runner.first_seen);
  }
  return latest;
}

// No route tells an autoscaler's limit. One that has reached it still replaces its runners, or holds them at a peak.
bool is_at_its_limit(const Wait& wait, const PoolEntry& pool, const Runners& busy, const Runners& pending) {
  const Duration patience = wait.thresholds.queue_wait / 2;
  const Time lately = wait.overview.now - patience;
  const Time refilled = latest_start(busy);
  if (refilled > lately) return true;

  const auto left_a_gap = [&](const fleet::Job* job) {
    return job->runner_ephemeral && job->completed > refilled && job->completed < lately;
  };
  // One that starts just after the job was queued may have been on its way when the autoscaler stopped.
  const bool scaled_meanwhile = refilled > wait.job.queued_at + patience / 2;
  if (scaled_meanwhile && pending.empty() && std::ranges::none_of(wait.overview.pools.at(pool.first).jobs, left_a_gap))
    return true;

  // A single runner is more often the last of a pool that has stopped, unless it has been replaced time and again.
  const fleet::Peak& peak = pool.second.peak;
  const bool may_be_a_limit = peak.online > 1 || peak.returns >= fleet::Turnover::enough;
  return may_be_a_limit && peak.reached_at > lately && busy.size() + pending.size() <= peak.online;
}

// The most jobs that its pools have lately run at once, if that is half or less of what they do when jobs wait long.
std::optional<std::size_t> shrunken_size(const Wait& wait, const Runners& busy, const fleet::UsualQueue& usual) {
  constexpr std::size_t smallest_that_tells = 4;
  if (usual.size_when_full < smallest_that_tells || 2 * busy.size() > usual.size_when_full) return std::nullopt;
  const Time lately = wait.overview.now - wait.thresholds.queue_wait;
  std::multimap<Time, int> changes;
  for (const PoolEntry* pool : wait.pools) {
    for (const fleet::Job* job : wait.overview.pools.at(pool->first).jobs) {
      if (job->completed.value_or(never) < lately) continue;
      changes.emplace(*job->started + 1ms, 1);
      changes.emplace(job->completed.value_or(never), -1);
    }
  }
  std::ptrdiff_t running = 0;
  auto most = std::ssize(busy);
  for (const auto& [_, change] : changes) most = std::max(most, running += change);
  if (most == 0 || std::cmp_greater(2 * most, usual.size_when_full)) return std::nullopt;
  return most;
}

// When GitHub stopped letting the pool's image register or take jobs, if it has.
std::optional<Time> refused_since(const fleet::Overview& overview, const fleet::Pool& pool) {
  return passed_cutoff(overview, pool.image_version, true);
}

QueueCause image_is_refused(const Wait& wait, const PoolEntry& pool, const Runners& offline) {
  const fleet::Version& version = *pool.second.image_version;
  return {.cause = "version_blocked",
          .reason = {WaitReason::Why::image_too_old},
          .clues = {{.kind = Clue::Kind::image_refused,
                     .name = fleet::title_of(wait.overview.fleet, pool.first),
                     .names = {version.text()},
                     .at = *refused_since(wait.overview, pool.second)}},
          .runners = offline,
          .outdated = Key{"runner_outdated", pool.first.scope, version.text()}};
}

// A small pool at its limit has none online while it replaces them.
QueueCause between_runners(const Wait& wait, const Runners& pending) {
  const Clue clue{.kind = pending.empty() ? Clue::Kind::last_runner_just_finished : Clue::Kind::starting,
                  .names = names_of(pending)};
  return full_queue(wait, {WaitReason::Why::replacing_runners}, {clue}, pending);
}

// As where its machines are shared with others, it often starts none for a while.
std::optional<QueueCause> awaiting_capacity(const Wait& wait, const Runners& busy, const fleet::UsualQueue& usual) {
  Time since = std::max(wait.job.queued_at, latest_start(busy));
  for (const PoolEntry* pool : wait.pools) {
    for (const fleet::Job* job : wait.overview.pools.at(pool->first).jobs) since = std::max(since, *job->started);
  }
  const fleet::ScopedName name{wait.repo.scope, fleet::runs_on(wait.job)};
  if (const auto* start = wait.history ? find_in(wait.history->starts, "") : nullptr)
    since = std::max(since, start->at);
  const Duration queue_wait = wait.thresholds.queue_wait;
  Duration patience = std::max(3 * usual.provisioning / 2, usual.longest >= queue_wait ? queue_wait : 0s);
  // A backlog before a pool that runs nothing is an outage, however often it has had one.
  constexpr std::size_t backlog = 10;
  if (const auto* queue = find_in(wait.overview.queues, name); queue && queue->length >= backlog && busy.empty())
    patience = std::min(patience, 2 * queue_wait);
  if (wait.overview.now - since >= patience) return std::nullopt;
  return full_queue(wait, {WaitReason::Why::awaiting_capacity},
                    {{.kind = Clue::Kind::slow_to_provide, .length = wait.overview.now - since, .usual = patience}},
                    busy);
}

Clues clues_of(const Wait& wait, const PoolEntry* pool, const Runners& at_work, const Runners& away) {
  using enum Clue::Kind;
  if (!pool && fleet::asks_for_own_run(wait.job)) return {{label_made_for_run}};
  if (!pool && wait.precedent) return {{scale_set_is_empty, wait.precedent->runner_name}};
  if (!pool) return {{machines_are_one_off}};
  const fleet::Fleet& fleet = wait.overview.fleet;
  Clues clues;
  if (away.empty() && at_work.empty()) clues.push_back({autoscaler_has_no_runner, fleet::title_of(fleet, pool->first)});
  if (!away.empty()) clues.push_back({.kind = never_connected, .names = names_of(away)});
  if (!at_work.empty()) clues.push_back({.kind = busy_and_leaving, .names = names_of(at_work)});
  const auto& image = pool->second.image_version;
  if (image && image < fleet.versions.latest && !fleet.versions.cutoffs.contains(*image))
    clues.push_back({image_may_be_refused, image->text()});
  return clues;
}

WaitReason what_it_does(const Wait& wait, const Runners& pending, std::optional<std::size_t> shrunken,
                        const fleet::UsualQueue& usual) {
  using enum WaitReason::Why;
  if (shrunken) return {runs_too_few, *shrunken, usual.size_when_full};
  if (!pending.empty()) return {never_connects};
  return {std::ranges::count(wait.matching, RunnerState::busy, &RunnerView::state) > 0 ? adds_none : has_none_online};
}

}  // namespace

bool is_autoscaled(const Wait& wait) {
  if (!wait.pools.empty()) return !autoscaled_pools(wait).empty();
  if (wait.precedent && fleet::names_a_scale_set(wait.precedent->runner_name)) return true;
  // Such a label often holds the attempt too, and so is new for a re-run.
  if (wait.job.attempt > 1 && fleet::asks_for_own_run(wait.job)) return true;
  return wait.history && wait.history->shows_an_autoscaler();
}

std::optional<QueueCause> not_scaling(const Wait& wait) {
  const auto explains_it = [&](const RunnerView* view) { return explains_the_wait(wait, *view); };
  if (!is_autoscaled(wait) || std::ranges::any_of(wait.matching, explains_it)) return std::nullopt;
  if (!wait.matching.empty() && wait.allowed.empty()) return std::nullopt;
  const auto pools = autoscaled_pools(wait);
  const PoolEntry* pool = pools.empty() ? nullptr : pools.front();
  // Its runners are up, and have never offered these labels.
  if (pool && wait.overview.pools.at(pool->first).online() > 0 && !pool->second.serves(wait.job.labels))
    return std::nullopt;

  const Runners busy = those(
      wait.matching, [](const RunnerView& view) { return view.state == RunnerState::busy && view.runner->ephemeral; });
  const Runners offline = those(wait.matching, [](const RunnerView& view) { return view.runner->offline(); });
  const auto is_refused = [&](const PoolEntry* each) { return refused_since(wait.overview, each->second).has_value(); };
  if (pool && std::ranges::all_of(pools, is_refused)) return image_is_refused(wait, *pool, offline);

  // Registrations from long before the job are left-overs, and say nothing of the autoscaler now.
  const Time asked_at = wait.job.queued_at - wait.thresholds.queue_wait;
  const Runners pending = those(offline, [&](const RunnerView& view) {
    const fleet::Runner& runner = *view.runner;
    // Its job can be seen to start before the list shows that it has connected.
    return runner.ephemeral && (!runner.presence.ever_online || runner.works_offline()) &&
           runner.first_seen >= asked_at;
  });
  const auto is_full = [&](const PoolEntry* each) { return is_at_its_limit(wait, *each, busy, pending); };
  const fleet::UsualQueue usual = fleet::usual_of(wait.overview.fleet, wait.job);
  // A single runner is a limit only where jobs usually wait for it.
  const bool has_a_known_peak = usual.longest && (usual.peak > 1 || usual.days_with_long_waits > 0);
  const auto shrunken = shrunken_size(wait, busy, usual);
  const bool is_at_a_limit = !shrunken && (std::ranges::any_of(pools, is_full) ||
                                           (has_a_known_peak && usual.peak > 0 && busy.size() >= usual.peak));
  if (is_at_a_limit && !busy.empty()) return std::nullopt;
  // The next runner shows in the list only a moment after the last has left it.
  const auto was_just_full = [&](const PoolEntry* each) {
    return each->second.peak.reached_at > wait.overview.now - 3 * wait.overview.fleet.policy.interval;
  };
  if (is_at_a_limit && (!pending.empty() || std::ranges::any_of(pools, was_just_full)))
    return between_runners(wait, pending);
  if (auto slow = shrunken ? std::nullopt : awaiting_capacity(wait, busy, usual)) return slow;

  return QueueCause{.cause = "not_scaling",
                    .reason = what_it_does(wait, pending, shrunken, usual),
                    .clues = clues_of(wait, pool, busy, offline),
                    .runners = offline,
                    .unavailable = offline};
}

}  // namespace runnerwatch::detect
