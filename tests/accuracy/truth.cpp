#include "accuracy/truth.h"

#include <algorithm>
#include <utility>

namespace runnerwatch::accuracy {
namespace {

// What the runbook promises at the default settings.
constexpr Duration offline_after = 5min;
constexpr Duration heartbeat_bound = offline_after + 90s;
constexpr Duration queue_wait = 10min;
constexpr Duration queue_bound = queue_wait + 1min;
constexpr Duration failure_window = 30min;
constexpr std::size_t flapping_drops = 4;

bool is_up(const Stage& stage, const sim::Runner& machine) {
  return machine.online && stage.world.runners.contains(machine.id);
}

}  // namespace

void Truth::before_changes() {
  for (const Pool& pool : stage_.pools) {
    pool.is_crowded ? note_crowd(pool, episodes_[&pool]) : note_waits(pool, episodes_[&pool]);
  }
}

void Truth::after_changes() {
  for (Pool& pool : stage_.pools) {
    Episodes& episodes = episodes_[&pool];
    note_shortage(pool, episodes.shortage);
    for (const sim::Runner* machine : pool.machines) note_machine(pool, *machine);
    note_losses(pool, episodes);
  }
}

Fault& Truth::begin(const char* kind, const std::string& pool, const char* story, Time began) {
  return stage_.faults.emplace_back(
      Fault{.kind = kind, .pool = pool, .story = story, .began = began, .outlasts = false});
}

std::string Truth::why_waiting(const Pool& pool) const {
  if (!pool.dead_end.empty()) return pool.dead_end;
  const auto up = [&](const sim::Runner* machine) { return is_up(stage_, *machine); };
  const auto idle = [&](const sim::Runner* machine) {
    return up(machine) && !machine->busy && !stage_.resting.contains(machine);
  };
  const bool any_up = std::ranges::any_of(pool.servers(), up);
  if (pool.halt == Pool::Halt::refused) return "version_blocked";
  if (std::ranges::any_of(pool.servers(), idle)) return "not_dispatching";
  if (pool.autoscaled()) return pool.halt == Pool::Halt::none ? "all_busy" : "not_scaling";
  return any_up ? "all_busy" : "all_offline";
}

void Truth::note_waits(const Pool& pool, Episodes& episodes) {
  Fault*& fault = episodes.wait;
  const Time now = stage_.world.now;
  const auto free_since = [](const sim::Job* job) { return job->released.value_or(job->created); };
  const sim::Job* oldest = pool.waiting.empty() ? nullptr : std::ranges::min(pool.waiting, {}, free_since);
  const Duration wait = oldest ? now - free_since(oldest) : Duration{};
  if (fault && wait < (fault->earliest == never ? queue_wait / 2 : queue_wait)) {
    fault->until = now + 1min;
    fault = nullptr;
  }
  if (!fault && wait < queue_wait / 2) return;
  if (!fault) {
    fault = &begin("queue_starved", pool.queue, "a job waits", now - wait);
    // The jobs behind one that starved share its incident, unless they starve too.
    fault->has_a_length = fault->began > episodes.last_starved;
  }
  fault->length = std::max(fault->length, wait);
  if (wait >= queue_wait && fault->earliest == never) {
    fault->earliest = now - wait + queue_wait;
    fault->has_a_length = true;
    // A job that was held is timed from when it is first seen queued, which can be two minutes later.
    fault->due = now - wait + queue_bound + (oldest->released ? 2min : 0min);
  }
  if (wait >= queue_wait) episodes.last_starved = now;
  fault->outlasts = now > fault->due;
  if (fault->earliest != never && now <= fault->due) fault->causes.insert(why_waiting(pool));
}

// Where long waits are usual, a stall must be told. A wait may be, if it is longer than any before or machines have
// been out of action. Any other warning is a false alarm.
void Truth::note_crowd(const Pool& pool, Episodes& episodes) {
  constexpr Duration backlog_lasts = 3h;
  const Time now = stage_.world.now;
  const bool is_shorthanded = std::ranges::any_of(stage_.pools, [&](const Pool& each) {
    return each.is_crowded && std::ranges::any_of(each.machines, [&](const sim::Runner* machine) {
             const Fault* offline = machines_[machine].offline;
             return offline ? offline->length >= offline_after : stage_.reserved.contains(machine);
           });
  });
  if (is_shorthanded) episodes.last_shorthanded = now;
  const std::string cause = pool.waiting.empty() ? "all_busy" : why_waiting(pool);
  const bool is_stalled = cause != "all_busy";
  if (!is_stalled && episodes.wait) std::exchange(episodes.wait, nullptr)->until = now + 1min;
  episodes.stalled_since = is_stalled ? std::min(episodes.stalled_since, now) : never;
  if (pool.waiting.empty()) return;

  const sim::Job* oldest = std::ranges::min(pool.waiting, {}, &sim::Job::created);
  const Time queued = oldest->released.value_or(oldest->created);
  if (now - queued < queue_wait) return;
  if (now - queued > pool.longest_past_wait || now < episodes.last_shorthanded + backlog_lasts) {
    if (!episodes.excuse || episodes.excuse->until < now) {
      episodes.excuse = &begin("queue_starved", pool.queue, "a crowded queue is worse than usual", now);
      episodes.excuse->earliest = now;
      episodes.excuse->has_a_length = false;
    }
    episodes.excuse->until = now + traces_last;
  }
  if (!is_stalled) return;
  if (!episodes.wait) {
    episodes.wait = &begin("queue_starved", pool.queue, "a crowded queue stalls", episodes.stalled_since);
    episodes.wait->earliest = now;
    episodes.wait->due = std::max(queued + queue_bound,
                                  episodes.stalled_since + (cause == "all_offline" ? heartbeat_bound : queue_bound));
  }
  Fault& stall = *episodes.wait;
  stall.length = now - stall.began;
  stall.outlasts = now > stall.due;
  if (now <= stall.due) stall.causes.insert(cause);
}

void Truth::note_shortage(const Pool& pool, Fault*& fault) {
  const Time now = stage_.world.now;
  const auto up = std::ranges::count_if(pool.machines, [&](const sim::Runner* each) { return is_up(stage_, *each); });
  if (std::cmp_greater_equal(up, pool.min_online)) {
    if (fault) std::exchange(fault, nullptr)->until = now + 1min;
    return;
  }
  if (!fault) fault = &begin("pool_degraded", pool.name, "a pool is short of runners", now);
  fault->length = now - fault->began;
  if (fault->length >= offline_after) fault->earliest = fault->began + offline_after;
  fault->outlasts = fault->length > heartbeat_bound;
}

void Truth::note_machine(const Pool& pool, const sim::Runner& runner) {
  const Time now = stage_.world.now;
  Machine& machine = machines_[&runner];
  Fault*& fault = machine.offline;
  if (runner.online) {
    if (!fault) return;
    const bool was_idle = fault->earliest != fault->began;
    fault->until = now + (was_idle ? 1min : traces_last);
    if (was_idle && fault->length < offline_after) note_drop(pool, runner, machine);
    fault = nullptr;
    return;
  }
  if (!fault) {
    const bool in_job = std::ranges::any_of(stage_.pools, [&](const Pool& each) {
      return std::ranges::any_of(each.lost,
                                 [&](const sim::Job* job) { return job->runner == &runner && !job->completed; });
    });
    fault =
        &begin("heartbeat_lost", pool.name, in_job ? "a machine dies in mid-job" : "an idle machine goes offline", now);
    fault->runners = {runner.name};
    // Its job is lost however soon it is back, but only the job's end may show that.
    fault->outlasts = in_job;
    if (in_job) fault->earliest = now;
  }
  fault->length = now - fault->began;
  if (fault->length >= offline_after) fault->earliest = std::min(fault->earliest, fault->began + offline_after);
  if (fault->length <= heartbeat_bound) return;
  fault->outlasts = true;
  fault->due = fault->began + heartbeat_bound;
}

void Truth::note_drop(const Pool& pool, const sim::Runner& runner, Machine& machine) {
  const Time now = stage_.world.now;
  std::erase_if(machine.drops, [&](Time drop) { return drop < now - 1h; });
  machine.drops.push_back(machine.offline->began);
  if (machine.drops.size() < 2) {
    machine.flapping = nullptr;
    return;
  }
  if (!machine.flapping) machine.flapping = &begin("runner_flapping", pool.name, "drops of a machine in an hour", now);
  Fault& fault = *machine.flapping;
  fault.runners = {runner.name};
  fault.size = std::max(fault.size.value_or(0), static_cast<int>(machine.drops.size()));
  fault.until = now + traces_last;
  if (machine.drops.size() >= flapping_drops) fault.earliest = std::min(fault.earliest, machine.offline->began);
  // A drop between two readings is never seen.
  fault.outlasts = fault.outlasts || (!stage_.rough && machine.drops.size() >= flapping_drops + 2);
}

// A loss is a fault once it brings its pool to lost_share. Its size is the percentage of that which it reaches.
void Truth::note_losses(Pool& pool, Episodes& episodes) {
  const Time now = stage_.world.now;
  while (!pool.job_ends.empty() && pool.job_ends.front() < now - failure_window) pool.job_ends.pop_front();
  std::erase_if(pool.lost, [&](const sim::Job* job) { return job->completed.value_or(now) < now - failure_window; });
  std::erase_if(episodes.losses, [&](const Fault* fault) { return fault->began < now - 20min; });
  Fault* newest = nullptr;
  std::size_t lost = 0;
  std::size_t jobs = pool.job_ends.size();
  for (const sim::Job* job : pool.lost) {
    jobs += job->completed ? 0 : 1;
    if (!job->runner->ephemeral) continue;
    ++lost;
    if (!episodes.noted_losses.insert(job).second) continue;
    if (!newest)
      newest = episodes.losses.emplace_back(&begin("heartbeat_lost", pool.name, "lost jobs, in % of lost_share", now));
    newest->runners.insert(job->runner->name);
    newest->until = now + traces_last;
  }
  if (episodes.losses.empty()) return;
  jobs += workload_.running_in(pool).size();
  const auto size = static_cast<int>(100.0 * static_cast<double>(lost) / static_cast<double>(jobs) / pool.lost_share);
  for (Fault* fault : episodes.losses) {
    fault->size = std::max(fault->size.value_or(0), size);
    if (size >= 100) fault->earliest = fault->began;
    if (size < 100 && now <= fault->due) fault->outlasts = false;
  }
  // One near the line could fall either way, as new jobs arrive.
  if (!newest || size < 130) return;
  newest->outlasts = true;
  newest->due = now + heartbeat_bound;
}

}  // namespace runnerwatch::accuracy
