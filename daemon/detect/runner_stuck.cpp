#include <fmt/format.h>

#include "base/collections.h"
#include "base/text.h"
#include "detect/by_runner.h"
#include "detect/describe.h"
#include "detect/detector.h"

namespace runnerwatch::detect {
namespace {

constexpr std::string_view kind = "runner_stuck";

std::optional<Symptom> overlong_job(const fleet::Fleet& fleet, const fleet::Job& job) {
  const fleet::Tuning& tuning = fleet.policy.tuning;
  const Duration so_far = job.seen_at - *job.started;
  if (so_far < tuning.stuck_for) return std::nullopt;
  const fleet::JobKind* known = find_in(fleet.job_kinds, job.kind);
  const fleet::Passes usual = known ? known->usual() : fleet::Passes{};
  if (usual.passes < tuning.runs_to_know_a_job) return std::nullopt;
  if (so_far < std::max(tuning.stuck_factor * usual.longest, usual.longest + tuning.stuck_for)) return std::nullopt;
  return Symptom{*job.started + usual.longest,
                 fmt::format("has been running {} for {}; in {} passes it never took more than {}",
                             job_and_repo(fleet, job), describe(so_far), usual.passes, describe(usual.longest)),
                 {ref_to(fleet, job)}};
}

// Under a short budget, the jobs of a run that has ended are read late.
bool may_be_in_an_unread_run(const fleet::Fleet& fleet, Time from, Time to) {
  return std::ranges::any_of(fleet.runs, [&](const auto& entry) {
    const fleet::Run& run = entry.second;
    return run.completed() && run.jobs_outdated() && run.created < to && run.updated > from &&
           !fleet::is_told_in_full(run);
  });
}

// Only where every job that it could be running is watched, and would have been found by now.
std::optional<Symptom> busy_with_nothing(const fleet::Survey& survey, const fleet::RunnerView& view,
                                         const Finding* open) {
  const fleet::Policy& policy = survey.fleet.policy;
  const fleet::Runner& runner = *view.runner;
  const Time since = std::max({runner.work.busy_since, runner.work.last_work, runner.work.last_job_end});
  const Duration limit = std::max(policy.tuning.stuck_for, 2 * policy.shortest(&fleet::Thresholds::queue_wait));
  // An outage starts `busy_since` again, which mends nothing.
  const bool still_stuck = open && open->names(runner.name) &&
                           std::max(runner.work.last_work, runner.work.last_job_end) <= open->since &&
                           runner.work.last_idle <= open->confirmed_at;
  if (!still_stuck && (runner.seen_at - since < limit || !survey.visibility.shows_every_job(view.list->scope)))
    return std::nullopt;
  if (!still_stuck && may_be_in_an_unread_run(survey.fleet, since, since + limit)) return std::nullopt;
  return Symptom{since, fmt::format("has been busy since {}, with no job in any repository that the token can see",
                                    readable_time(since))};
}

std::string advice(const Machines& machines) {
  return fmt::format("Cancel the job if there is one. If the runner stays busy, {}.",
                     machines.autoscaled() ? "delete its pod or machine, and the autoscaler will start another"
                                           : "restart its service");
}

std::vector<Finding> find(const fleet::Survey& survey, const OpenFindings& open) {
  return find_by_runner(
      survey, kind, "stuck runners",
      [&](const fleet::RunnerView& view) -> std::optional<Symptom> {
        if (view.state != fleet::RunnerState::busy) return std::nullopt;
        if (view.job)
          return survey.visibility.is_fresh(survey.fleet.runs.at(view.job->run)) ? overlong_job(survey.fleet, *view.job)
                                                                                 : std::nullopt;
        return busy_with_nothing(survey, view,
                                 last_finding(open, {std::string(kind), view.list->scope, view.runner->pool}));
      },
      {.one = "runner is stuck",
       .several = "runners are stuck",
       .impact = "A stuck runner takes no other job, so the pool is smaller than it looks.",
       .advice = advice});
}

std::optional<Ending> end(const fleet::Survey& survey, const Finding& last) {
  const auto registered = still_registered(survey, last);
  if (any_has_unknown_status(registered)) return std::nullopt;
  const std::string names = name_some(last.runner_names());
  if (registered.empty()) return Ending{Resolution::runners_removed, fmt::format("{} left the pool.", names)};
  // One that went offline is no better, and one that is still at the same job is only unconfirmed.
  if (std::ranges::any_of(registered,
                          [&](const fleet::RunnerView* view) { return view->job && last.has_job(view->job->id); }))
    return std::nullopt;
  if (std::ranges::any_of(registered, [](const fleet::RunnerView* view) { return view->runner->offline(); })) {
    return Ending{Resolution::window_passed, fmt::format("{} went from stuck to offline.", names)};
  }
  return Ending{Resolution::recovered, fmt::format("{} can take jobs again.", names)};
}

// To begin, each symptom asks for more of the jobs: its own run, or all of them.
Needs needs(const Finding& /*finding*/) {
  return {.always = {fleet::Source::runners}, .to_end = {fleet::Source::jobs}};
}

}  // namespace

Detector runner_stuck() { return {.kind = kind, .trouble = "stuck runners", .needs = needs, .find = find, .end = end}; }

}  // namespace runnerwatch::detect
