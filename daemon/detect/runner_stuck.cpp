#include <ranges>

#include "detect/parts.h"

namespace runnerwatch::detect::runner_stuck {
namespace {

constexpr std::string_view kind = "runner_stuck";

// It takes less once a queue has stalled behind it.
bool holds_up_a_queue(const fleet::RunnerView& view, const OpenFindings& open) {
  const auto queues = std::ranges::subrange(open.lower_bound({"queue_starved"}), open.lower_bound({"queue_starved~"}));
  return std::ranges::any_of(queues, [&](const auto& entry) {
    const Finding& queue = *entry.second;
    return queue.cause == "all_busy" && !queue.is_a_full_queue() && queue.names(view.runner->name) &&
           queue.confirmed_at > *view.job->started;
  });
}

std::optional<Symptom> overlong_job(const fleet::Overview& overview, const fleet::RunnerView& view,
                                    const OpenFindings& open) {
  const fleet::Fleet& fleet = overview.fleet;
  const fleet::Tuning& tuning = fleet.policy.tuning;
  const fleet::Job& job = *view.job;
  const Duration so_far = job.seen_at - *job.started;
  const auto usual = known_length_of(fleet, job);
  if (!usual || so_far <= usual->longest || !overview.visibility.is_fresh(fleet.runs.at(job.run))) return std::nullopt;
  if (has_ended_as_late_before(fleet, job)) return std::nullopt;
  const Finding* last = last_finding(open, {std::string(kind), view.list->scope, view.runner->pool});
  if (so_far < std::max(tuning.stuck_factor * usual->longest, usual->longest + tuning.stuck_for) &&
      !(last && last->has_job(job.id)) && !holds_up_a_queue(view, open))
    return std::nullopt;
  return Symptom{*job.started + usual->longest, overrun_of(fleet, view), {ref_to(fleet, job)}};
}

std::optional<Symptom> busy_with_nothing(const fleet::Overview& overview, const fleet::RunnerView& view,
                                         const Finding* open) {
  const fleet::Runner& runner = *view.runner;
  // An outage starts `busy_since` again, which mends nothing.
  const bool still_stuck = open && open->names(runner.name) &&
                           std::max(runner.work.last_work, runner.work.last_job_end) <= open->since &&
                           runner.work.last_idle <= open->confirmed_at;
  if (!still_stuck && !is_long_busy_with_nothing(overview, view)) return std::nullopt;
  return Symptom{busy_with_nothing_since(runner), overrun_of(overview.fleet, view)};
}

std::vector<Finding> find(const fleet::Overview& overview, const OpenFindings& open) {
  return find_by_runner(overview, kind, [&](const fleet::RunnerView& view) -> std::optional<Symptom> {
    if (view.state != fleet::RunnerState::busy) return std::nullopt;
    if (view.job) return overlong_job(overview, view, open);
    return busy_with_nothing(overview, view,
                             last_finding(open, {std::string(kind), view.list->scope, view.runner->pool}));
  });
}

std::optional<Ending> end(const fleet::Overview& overview, const Finding& last) {
  const auto registered = still_registered(overview, last);
  if (any_has_unknown_status(registered)) return std::nullopt;
  if (registered.empty() && last.churns() && !last.jobs.empty())
    return Ending{Resolution::recovered, Ending::Why::job_ended};
  if (registered.empty()) return Ending{Resolution::runners_removed};
  // One that went offline is no better, and one that is still at the same job is only unconfirmed.
  if (std::ranges::any_of(registered,
                          [&](const fleet::RunnerView* view) { return view->job && last.has_job(view->job->id); }))
    return std::nullopt;
  if (std::ranges::any_of(registered, is_offline)) return Ending{Resolution::window_passed};
  return Ending{Resolution::recovered};
}

}  // namespace

// To begin, each symptom asks for more of the jobs: its own run, or all of them.
Detector detector() { return {.kind = kind, .needs = needs_runners_and_jobs_to_end, .find = find, .end = end}; }

}  // namespace runnerwatch::detect::runner_stuck
