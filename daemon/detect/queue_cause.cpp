#include "detect/queue_cause.h"

#include <array>

#include <fmt/format.h>

#include "base/collections.h"
#include "base/text.h"
#include "detect/busy_runners.h"
#include "detect/describe.h"
#include "detect/machines.h"
#include "detect/nearest_pool.h"
#include "detect/not_scaling.h"
#include "detect/wait.h"

namespace runnerwatch::detect {
namespace {

using fleet::RunnerList;
using fleet::RunnerState;
using fleet::RunnerView;
using Verdict = std::optional<QueueCause>;

bool is_online(const RunnerView& view) { return view.runner->online; }

std::string unreadable_note(const RunnerList& list) {
  return fmt::format("The runners of {} can't be read{}.", list.owner,
                     list.health.failure ? ": " + list.health.failure->message : "");
}

QueueCause unknown_because(std::string reason, std::string evidence, std::string advice) {
  return {"unknown", Severity::warning, std::move(reason), {std::move(evidence)}, std::move(advice)};
}

Verdict unknown(const Wait& wait) {
  for (const RunnerList* list : wait.lists) {
    // A list that was only tried on the off chance matters once it has shown runners.
    const bool matters =
        holds(fleet::essential_lists(wait.survey.fleet, wait.repo.scope), list) || !list->runners.empty();
    // Not so the organisation's when it is forbidden, and nothing else could serve the job. A person has no list: 404.
    const bool is_shared =
        fleet::is_enterprise(list->owner) || (list->owner == wait.repo.org_list && list->health.failure &&
                                              list->health.failure->trouble == fleet::Trouble::forbidden);
    const bool last_hope = is_shared && wait.matching.empty();
    if (!(matters || last_hope) || !wait.survey.visibility.is_unreadable(*list)) continue;
    return unknown_because("its runners can't be read", unreadable_note(*list),
                           list->health.failure ? list->health.failure->remedy : "See the monitor_blind incident.");
  }
  if (wait.job.labels.empty()) {
    return unknown_because("runs-on names only a runner group", "GitHub doesn't say which group a queued job asks for.",
                           "Open the job to see its group, and check that group's runners. Add a label to runs-on so "
                           "that the cause can be told next time.");
  }
  const Runners unclear = those(wait.usable, [](const RunnerView& view) { return view.state == RunnerState::unknown; });
  if (!unclear.empty() && those(wait.usable, is_online).empty()) {
    return unknown_because("its runners have a status that is neither online nor offline",
                           fmt::format("Runners: {}.", names_of(unclear)), "Look at those runners on GitHub.");
  }
  const auto* history = find_in(wait.survey.fleet.queues, fleet::ScopedName{wait.repo.scope, fleet::runs_on(wait.job)});
  if (!history || history->unlisted_runner.empty() || is_autoscaled(wait)) return std::nullopt;
  if (!history->unlisted_seen_at_work && !wait.pools.empty()) return std::nullopt;
  return unknown_because(
      "its runners aren't watched",
      fmt::format("Such a job ran on {}, which is in no watched list.", short_name(history->unlisted_runner)),
      "Check the service or enterprise that owns that runner. If it is yours, watch the place where it is registered.");
}

Verdict no_matching_runner(const Wait& wait) {
  if (!wait.matching.empty()) return std::nullopt;
  QueueCause cause{
      .cause = "no_matching_runner",
      .reason = wait.job.labels.names().size() == 1 ? "no runner has this label" : "no runner has all these labels",
      .evidence = {nearest_pool(wait)},
      .advice =
          "Correct runs-on in the workflow, or register a runner with these labels. If an autoscaler "
          "should start one, check that."};
  const auto* history = find_in(wait.survey.fleet.queues, fleet::ScopedName{wait.repo.scope, fleet::runs_on(wait.job)});
  cause.may_be_a_typo = !wait.precedent && (!history || history->starts.empty());
  if (!cause.may_be_a_typo) {
    cause.evidence.front() = "Jobs with these labels have run before.";
    cause.advice = "Bring back the runners that had these labels, or check the autoscaler that should start them.";
  }
  for (const std::string& label : wait.job.labels.names()) {
    if (cause.may_be_a_typo && contains(label, ","))
      cause.evidence.push_back(
          fmt::format("\"{}\" is one label. For several, write runs-on as a list.", short_name(label)));
  }
  for (const RunnerList* list : wait.lists) {
    if (wait.survey.visibility.is_unreadable(*list)) cause.evidence.push_back(unreadable_note(*list));
  }
  if (!wait.survey.fleet.lists.contains(wait.repo.own_list))
    cause.evidence.emplace_back(wait.survey.fleet.policy.reads_own_runners(wait.repo.scope) == false
                                    ? "The repository's own runners aren't read, since repo_runners is false."
                                    : "The repository's own runners haven't been read yet.");
  return cause;
}

Verdict group_denied(const Wait& wait) {
  if (!wait.allowed.empty()) return std::nullopt;
  QueueCause cause{
      .cause = "group_denied",
      .reason = all_are(wait.matching) + " in a runner group that denies it",
      .advice = "Allow this repository or workflow in the runner group's settings, or ask for runners that it may use.",
      .runners = wait.matching};
  for (const RunnerView* view : wait.matching) {
    const auto denial = *fleet::denial(wait.survey.fleet, *view->list, *view->runner, wait.job);
    cause.evidence.push_back(fmt::format("The group {} {}.", short_name(denial.group->name), denial.reason));
  }
  sort_unique(cause.evidence);
  return cause;
}

std::string advice_to_update(const Runners& runners) {
  return Machines(runners).autoscaled() ? "Rebuild the runner image with the latest version, and roll it out."
                                        : "Update these runners to the latest version.";
}

Verdict version_blocked(const Wait& wait) {
  if (!wait.usable.empty()) return std::nullopt;
  const fleet::Runner& runner = *wait.allowed.front()->runner;
  return QueueCause{.cause = "version_blocked",
                    .reason = all_are(wait.allowed) + " too old for GitHub to give jobs to",
                    .evidence = {fmt::format("GitHub stopped giving jobs to {} at {}.", runner.version->text(),
                                             readable_time(*passed_cutoff(wait.survey, runner))),
                                 fmt::format("Runners: {}.", names_of(wait.allowed))},
                    .advice = advice_to_update(wait.allowed),
                    .runners = wait.allowed,
                    .unavailable = wait.allowed};
}

Verdict all_offline(const Wait& wait) {
  if (!those(wait.usable, is_online).empty()) return std::nullopt;
  // Where long waits are usual, the wait alone doesn't show that this is more than a reboot between two jobs.
  const Runners just_gone = those(wait.usable, [&](const RunnerView& view) {
    const fleet::Presence& presence = view.runner->presence;
    return presence.last_online > wait.job.queued_at && !presence.off_duty &&
           presence.offline_for < wait.survey.fleet.thresholds(wait.job).offline_after;
  });
  if (!just_gone.empty()) {
    QueueCause full = full_queue(wait, all_are(just_gone) + " only just offline", {}, just_gone);
    if (full.severity == Severity::info) return full;
  }
  QueueCause cause{
      .cause = "all_offline",
      .reason = all_are(wait.usable) + " offline",
      .evidence = {fmt::format("Offline: {}.", names_of(wait.usable))},
      .advice = fmt::format("Bring a runner back: check its machine, then {}. The jobs will start by themselves.",
                            Machines(wait.usable).service()),
      .runners = wait.usable,
      .unavailable = wait.usable};
  if (std::ranges::all_of(wait.usable, [](const RunnerView* view) { return view->runner->presence.off_duty; })) {
    cause.evidence.emplace_back("The pool is in its off hours.");
    cause.advice = "Start a runner if these jobs can't wait for the off hours to end.";
  }
  return cause;
}

bool was_just_at_work(const Wait& wait) {
  const Time lately = wait.survey.now - wait.survey.fleet.thresholds(wait.job).handover();
  return std::ranges::any_of(wait.pools, [&](const fleet::PoolEntry* pool) {
    return std::ranges::any_of(wait.survey.pools.at(pool->first).jobs, [&](const fleet::Job* job) {
      return job->conclusion == "success" && job->completed > lately;
    });
  });
}

// Before it retires a version, GitHub gives it no jobs for hours at a time, and no route tells when.
void tie_to_brownout(QueueCause& cause, const Wait& wait) {
  const fleet::Fleet& fleet = wait.survey.fleet;
  const auto is_being_retired = [&](const RunnerView* view) {
    const auto& version = view->runner->version;
    const auto& latest = fleet.versions.latest;
    if (!version || !(version < latest)) return false;
    const fleet::CutoffReport* cutoff = find_in(fleet.versions.cutoffs, *version);
    return (cutoff && cutoff->last_job.value_or(never) < wait.survey.now + 30 * one_day) ||
           version->major != latest->major ||
           latest->minor - version->minor >= fleet.thresholds(wait.job).versions_behind;
  };
  if (!std::ranges::all_of(cause.runners, is_being_retired)) return;
  const RunnerView& first = *cause.runners.front();
  cause.outdated = Key{"runner_outdated", first.list->scope, first.runner->version->text()};
  cause.reason += fmt::format(", probably because {} is outdated", first.runner->version->text());
  cause.evidence.push_back(fmt::format("GitHub holds jobs back from outdated versions in brownouts. The latest is {}.",
                                       fleet.versions.latest->text()));
  cause.advice = advice_to_update(cause.runners);
}

// A runner can be listed as idle in mid-job. So it isn't taken for idle while its last job's end is unread, nor for
// `queue_wait` while it may have taken a job that is.
void leave_out_those_in_doubt(Runners& idle, const Wait& wait) {
  const fleet::Fleet& fleet = wait.survey.fleet;
  if (idle.empty() || !fleet.policy.can_wait()) return;
  const Time lately = wait.survey.now - fleet.thresholds(wait.job).queue_wait;
  bool has_an_unread_run = false;
  std::set<std::string_view> just_at_work;
  for (const auto& [_, run] : fleet.runs) {
    has_an_unread_run = has_an_unread_run || (!run.completed() && !run.health.tried());
    if (!run.completed() || run.updated < wait.survey.now - fleet.thresholds(wait.job).handover()) continue;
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
            (has_an_unread_run || std::ranges::any_of(wait.survey.queues, may_have_taken_one)));
  });
}

Verdict not_dispatching(const Wait& wait) {
  // Pods that crash and are replaced are idle in every reading, though none of them twice.
  const bool none_works =
      wait.must_decide && !was_just_at_work(wait) && std::ranges::all_of(wait.usable, [](const RunnerView* view) {
        return view->runner->ephemeral && view->state != RunnerState::busy;
      });
  const fleet::Policy& policy = wait.survey.fleet.policy;
  const fleet::Thresholds& thresholds = wait.survey.fleet.thresholds(wait.job);
  Runners idle = those(wait.usable, [&](const RunnerView& view) {
    const fleet::Runner& runner = *view.runner;
    const bool lasting = runner.is_free(policy, thresholds) &&
                         policy.has_lasted(wait.job.seen_at - runner.work.idle_since, 1ms) && !view.job;
    return view.state == RunnerState::idle && (none_works || lasting);
  });
  if (!none_works) leave_out_those_in_doubt(idle, wait);
  if (idle.empty()) return std::nullopt;
  const std::string_view restart =
      Machines(idle).autoscaled() ? "have the autoscaler replace the idle runners" : "restart the runner service";
  QueueCause cause{
      .cause = "not_dispatching",
      .reason = fmt::format("{} idle, yet GitHub gives {} no job",
                            count_of(idle.size(), "matching runner is", "matching runners are"),
                            idle.size() == 1 ? "it" : "them"),
      .evidence = {fmt::format("Idle: {}.", names_of(idle))},
      .advice = wait.survey.fleet.orgs.at(wait.repo.org_list).groups_health.up()
                    ? fmt::format("See GitHub's status page, and whether runs-on also names another group. "
                                  "Then {}, or cancel and re-run the job.",
                                  restart)
                    : fmt::format("Check that the runner's group allows this repository and workflow, "
                                  "which couldn't be read. Then see GitHub's status page, and {}.",
                                  restart),
      .runners = idle};
  tie_to_brownout(cause, wait);
  return cause;
}

bool has_idle_runner(const Wait& wait) {
  return std::ranges::any_of(wait.usable, [](const RunnerView* view) { return view->state == RunnerState::idle; });
}

Verdict first_that_holds(const Wait& wait) {
  constexpr std::array in_order{unknown,         not_scaling, no_matching_runner, group_denied,
                                version_blocked, all_offline, not_dispatching};
  for (const auto rule : in_order) {
    if (Verdict verdict = rule(wait)) return verdict;
  }
  // One that has only just come free is between two jobs.
  const auto may_be_idle_for_good = [&](const RunnerView* view) {
    return view->state == RunnerState::idle &&
           view->runner->free_since() <= wait.survey.now - wait.survey.fleet.thresholds(wait.job).handover();
  };
  const bool is_in_doubt =
      std::ranges::any_of(wait.usable, may_be_idle_for_good) || (has_idle_runner(wait) && is_autoscaled(wait));
  return is_in_doubt && !wait.must_decide ? std::nullopt : Verdict(all_busy(wait));
}

}  // namespace

std::optional<QueueCause> why_waiting(const fleet::Survey& survey, const fleet::Job& job, Time decide_by) {
  Wait wait = gather(survey, job);
  wait.must_decide = survey.now >= decide_by || !survey.fleet.policy.can_wait();
  return awaits_a_list(wait) ? std::nullopt : first_that_holds(wait);
}

std::optional<QueueCause> why_waiting_so_far(const fleet::Survey& survey, const fleet::Job& job,
                                             const fleet::Job* precedent) {
  Wait wait = gather(survey, job);
  wait.must_decide = true;
  wait.precedent = precedent;
  const auto was_tried = [](const RunnerList* list) { return list->on_demand || list->health.tried(); };
  if (!std::ranges::all_of(wait.lists, was_tried)) return std::nullopt;
  Verdict verdict = first_that_holds(wait);
  if (verdict->cause != "all_busy" || !has_idle_runner(wait) || fleet::is_overdue(survey.fleet, job)) return verdict;
  return QueueCause{
      .cause = "runner_free", .severity = Severity::info, .reason = "a runner has come free, and may take it"};
}

}  // namespace runnerwatch::detect
