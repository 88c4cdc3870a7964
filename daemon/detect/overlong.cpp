#include "detect/parts.h"

namespace runnerwatch::detect {
namespace {

// Under a short budget, the jobs of a run that has ended are read late.
bool may_be_in_an_unread_run(const fleet::Fleet& fleet, Time from, Time to) {
  return std::ranges::any_of(fleet.runs, [&](const auto& entry) {
    const fleet::Run& run = entry.second;
    return run.created < to && run.updated > from && fleet::awaits_reading(fleet, run);
  });
}

}  // namespace

std::optional<baseline::Lengths> known_length_of(const fleet::Fleet& fleet, const fleet::Job& job) {
  const baseline::Lengths usual = fleet.baselines.results_of(job.kind);
  return usual.passes >= fleet.policy.tuning.runs_to_know_a_job ? std::optional(usual) : std::nullopt;
}

bool has_ended_as_late_before(const fleet::Fleet& fleet, const fleet::Job& job) {
  // A later failure may have been a hang that a time-out ended.
  constexpr Duration longest_excused = 2h;
  const Duration before = fleet.baselines.results_of(job.kind, job.runner_name).longest_failure;
  return before <= longest_excused && job.seen_at - *job.started <= before;
}

Time busy_with_nothing_since(const fleet::Runner& runner) {
  return std::max({runner.work.busy_since, runner.work.last_work, runner.work.last_job_end});
}

bool is_long_busy_with_nothing(const fleet::Overview& overview, const fleet::RunnerView& view) {
  const fleet::Policy& policy = overview.fleet.policy;
  const Time since = busy_with_nothing_since(*view.runner);
  const Duration limit = std::max(policy.tuning.stuck_for, 2 * policy.shortest(&fleet::Thresholds::queue_wait));
  return since <= view.runner->seen_at - limit && overview.visibility.shows_every_job(view.list->scope) &&
         !may_be_in_an_unread_run(overview.fleet, since, since + limit);
}

Clue overrun_of(const fleet::Fleet& fleet, const fleet::RunnerView& view) {
  const std::string& name = view.runner->name;
  if (!view.job)
    return {.kind = Clue::Kind::busy_with_no_job, .name = name, .at = busy_with_nothing_since(*view.runner)};
  const baseline::Lengths usual = fleet.baselines.results_of(view.job->kind);
  return about(fleet, *view.job,
               {.kind = Clue::Kind::overruns_its_job,
                .name = name,
                .count = static_cast<std::size_t>(usual.passes),
                .length = view.job->seen_at - *view.job->started,
                .usual = usual.longest});
}

}  // namespace runnerwatch::detect
