#include "fleet/history/learning.h"

namespace runnerwatch::fleet {
namespace {

constexpr int intervals_between_workings = 20;
constexpr int intervals_between_sizings = 240;
// On a short budget, the history may never be whole.
constexpr int intervals_to_fill_in = 720;
constexpr std::size_t results_of_any_fleet = 12'000;
constexpr std::size_t results_for_each_runner = 4;

void work_out_queue(Fleet& fleet, const ScopedName& queue, std::map<ScopedName, std::size_t>& peaks, Time now) {
  const baseline::Baselines& baselines = fleet.baselines;
  const auto peak_of = [&](const ScopedName& pool) {
    const auto [peak, is_new] = peaks.try_emplace(pool);
    if (is_new) peak->second = baseline::usual_peak(baselines.loads, pool, now);
    return peak->second;
  };
  const auto pools = pools_serving(fleet, queue.scope, Labels::parse(queue.name));
  baseline::Servers servers{.are_autoscaled = pools.empty()};
  for (const PoolEntry* pool : pools) {
    servers.pools.push_back(pool->first);
    servers.usual_peak += peak_of(pool->first);
    servers.are_autoscaled = servers.are_autoscaled || pool->second.is_autoscaled();
  }
  // Jobs from before their pool was known are under their queue's name.
  if (!holds(servers.pools, queue)) {
    servers.pools.push_back(queue);
    servers.usual_peak = std::max(servers.usual_peak, peak_of(queue));
  }
  const UsualQueue& usual = fleet.usual.queues[queue] = {
      baseline::usual_wait(baselines.waits, baselines.loads, queue, servers, now), servers.usual_peak};
  if (!usual.longest) return;
  // Its jobs are filed under its own name.
  if (pools.empty()) fleet.usual.longest_waits[queue] = *usual.longest;
  for (const PoolEntry* pool : pools) {
    Duration& longest = fleet.usual.longest_waits[pool->first];
    longest = std::max(longest, *usual.longest);
  }
}

}  // namespace

void learn_from(Fleet& fleet, const std::string& scope, const JobRecord& job, baseline::Kind kind) {
  using Result = baseline::FinishedJob::Result;
  const ScopedName queue{scope, job.runs_on};
  const QueueHistory* history = find_in(fleet.queues, queue);
  const Result if_not_passed = job.conclusion == "failure" ? Result::failed : Result::neither;
  fleet.baselines.learn({.queue = queue,
                         .pool = job.pool,
                         .queued = job.queued,
                         .started = job.started,
                         .ended = job.ended,
                         .result = job.conclusion == "success" ? Result::passed : if_not_passed,
                         .kind = kind,
                         .static_runner = job.on_static_runner ? job.runner : "",
                         .queue_wait = fleet.policy.thresholds(job.pool).queue_wait,
                         .waited_in_a_fault = history && job.queued <= history->fault_to &&
                                              job.started.value_or(job.ended) >= history->fault_from});
}

std::optional<compare::Result> add_result(Fleet& fleet, Id repo, const JobRecord& job, compare::KindKey kind) {
  if (!job.traits || !job.started) return std::nullopt;
  const compare::Result result{*job.traits,
                               compare::key_of_pool(job.pool),
                               compare::key_of_runner(job.pool.scope, job.runner),
                               job.id,
                               job.run,
                               *job.started,
                               job.ended};
  return fleet.results.add(kind, repo, job.name, result) ? std::optional(result) : std::nullopt;
}

void trim_results(Fleet& fleet, Time now) {
  const std::size_t runners = sum_of(fleet.lists, [](const auto& entry) { return entry.second.runners.size(); });
  fleet.results.trim(now, results_of_any_fleet + results_for_each_runner * runners);
}

void work_out_usual(Fleet& fleet, Time now) {
  Usual& usual = fleet.usual;
  const Duration interval = fleet.policy.interval;
  const bool is_being_learnt = fleet.policy.fill_history > 0s && std::ranges::any_of(fleet.repos, [](const auto& repo) {
                                 return repo.second.unfilled.remains() && repo.second.health.up();
                               });
  const bool has_changed = std::exchange(usual.is_being_learnt, is_being_learnt) != is_being_learnt;
  if (!has_changed && now < usual.worked_out_at + (is_being_learnt ? 2 : intervals_between_workings) * interval) return;
  usual.worked_out_at = now;
  fleet.baselines.trim(now);
  usual.queues.clear();
  usual.longest_waits.clear();
  std::map<ScopedName, std::size_t> peaks;
  for (const ScopedName& queue : baseline::names_in(fleet.baselines.waits)) work_out_queue(fleet, queue, peaks, now);

  if (is_being_learnt && now < fleet.started + intervals_to_fill_in * interval) return;
  if (now < usual.sized_at + intervals_between_sizings * interval && (!has_changed || is_being_learnt)) return;
  usual.sized_at = now;
  usual.shortfalls = shortfalls_in(fleet, now);
}

}  // namespace runnerwatch::fleet
