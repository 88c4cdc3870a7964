#include "text/kinds.h"

namespace runnerwatch::text {
namespace {

// "2 runners are stuck in gpu: gpu-1 and gpu-2", or "…: gpu-1" where the pool is called after that runner.
std::string count_runners(const detect::Finding& finding, std::string_view one, std::string_view several,
                          std::size_t shown = 5) {
  const std::string names = name_some(finding.runner_names(), shown);
  return fmt::format("{}{}: {}", count_of(finding.runners.size(), one, several),
                     names == finding.pool_title ? "" : " in " + pool_in_words(finding), names);
}

std::string impact_of_loss(const fleet::PoolView& pool, const detect::Finding& finding) {
  std::vector<std::string> sentences;
  const auto& jobs = finding.jobs;
  const auto tell_of = [&](bool detect::JobRef::* is_so, std::string_view outcome) {
    std::vector<std::string> repos;
    for (const detect::JobRef& job : jobs) {
      if (job.*is_so) repos.push_back(job.repo);
    }
    const std::size_t count = repos.size();
    if (count == 0) return;
    sort_unique(repos);
    sentences.push_back(fmt::format("{}{} in {} {}.", jobs.size() < detect::Finding::most_jobs ? "" : "At least ",
                                    count_of(count, "job"), name_some(repos, 3), outcome));
  };
  tell_of(&detect::JobRef::failed, "failed through no fault of the change");
  tell_of(&detect::JobRef::is_running, "will probably fail with \"lost communication\"");
  if (pool.online() == 0) {
    sentences.emplace_back(finding.churns() ? "No runner of this pool is online."
                                            : "No runner of this pool is online, so its jobs can't start.");
  } else if (finding.churns()) {
    sentences.push_back(fmt::format("The pool has {} running or recent.",
                                    count_of(std::max(pool.jobs.size(), finding.runners.size()), "job")));
  } else {
    sentences.push_back(fmt::format("{} of the pool's {} {} online.", pool.online(),
                                    count_of(pool.runners.size(), "runner"), pool.online() == 1 ? "is" : "are"));
  }
  return join(sentences, " ");
}

std::string advice_on_loss(detect::HeartbeatLoss::How how, const detect::Machines& machines, const fleet::Pool* pool) {
  using enum detect::HeartbeatLoss::How;
  if (how == all_left_the_list)
    return "Find what removed these runners, such as a container that restarted and couldn't register with its old "
           "token, and register them again. If they were retired on purpose, the pool is now too small.";
  if (how == static_runners_offline)
    return fmt::format(
        "Check that the machine is up and can reach GitHub, then {}. If it is retired, remove it from GitHub.",
        service_of(machines));
  if (machines.are_autoscaled)
    return fmt::format(
        "Look for {}, reclaimed spot machines or out-of-memory kills in this pool, then re-run the jobs.",
        pool && pool->has_scale_set ? "evicted pods" : "an autoscaler that deletes busy machines");
  if (how == all_vanished_in_jobs)
    return "Find what removed the runner in mid-job: a person, a reclaimed spot machine, or an autoscaler that deletes "
           "busy machines. Then re-run the jobs.";
  return fmt::format(
      "Look in {} at that time for a reboot, an out-of-memory kill or a network fault, then re-run the jobs.",
      system_log_of(machines));
}

void heartbeat_lost(WordedFinding& finding, const fleet::Overview& overview) {
  const detect::HeartbeatLoss& loss = *finding.as<detect::HeartbeatLoss>();
  const fleet::PoolView& pool = overview.pools.at({finding.key.scope, finding.pool});
  std::pair lost{"runner has stopped answering", "runners have stopped answering"};
  if (loss.how == detect::HeartbeatLoss::How::all_left_the_list)
    lost = {"runner is no longer registered", "runners are no longer registered"};
  if (loss.from_past_jobs) lost = {"runner was lost in mid-job", "runners were lost in mid-job"};
  finding.summary = count_runners(finding, lost.first, lost.second, finding.churns() ? 2 : 5);
  finding.impact = impact_of_loss(pool, finding);
  finding.advice = advice_on_loss(loss.how, finding.machines, pool.pool);
}

std::string no_longer_offline(const Ending& ending, const WordedFinding& last, const fleet::Overview& overview) {
  const std::vector<std::string>& names = ending.names;
  if (ending.why == Ending::Why::jobs_went_on) return "The runners answered again, and their jobs went on.";
  if (ending.why == Ending::Why::were_ephemeral)
    return name_some(names) + " turned out to be an autoscaler's, whose idle machines may go offline.";
  if (ending.resolution == Resolution::window_passed) {
    return fmt::format("{} in {} in the last {}. That doesn't show {}, and the failed jobs still need re-running.",
                       ending.why == Ending::Why::some_are_still_lost
                           ? "No more than the usual share of runners was lost"
                           : "No more runners were lost",
                       pool_in_words(last), failure_window_of(last, overview),
                       last.host_causes.empty() ? "why they were lost" : "that the cause is gone");
  }
  std::vector<std::string> gone = ending.left_earlier;
  std::ranges::set_difference(last.runner_names(), names, std::back_inserter(gone));
  sort_unique(gone);
  std::vector<std::string> sentences;
  if (!gone.empty()) sentences.push_back(name_some(gone) + " left the pool without coming back.");
  if (!names.empty() || gone.empty())
    sentences.push_back(fmt::format("{} {} online.", name_some(names), names.size() == 1 ? "is" : "are"));
  return join(sentences, " ");
}

void never_online(WordedFinding& finding, const fleet::Overview& /*overview*/) {
  finding.summary =
      fmt::format("{} been offline since first seen: {}",
                  count_of(finding.runners.size(), "runner has", "runners have"), name_some(finding.runner_names()));
  finding.impact =
      "They take no jobs. They may have died before the watch began, or be left over from retired machines.";
  finding.advice = "Start the runner service on those that should be working, and remove the rest from GitHub.";
}

void runner_flapping(WordedFinding& finding, const fleet::Overview& /*overview*/) {
  finding.summary = count_runners(finding, "runner keeps dropping off", "runners keep dropping off");
  finding.impact = "A job that is running during a longer drop will fail, and waiting jobs start late.";
  finding.advice = fmt::format("Look in {} for a runner service that restarts, and check its network, proxy and clock.",
                               system_log_of(finding.machines));
}

std::string no_longer_flapping(const Ending& ending, const WordedFinding& last, const fleet::Overview& overview) {
  const std::string names = name_some(last.runner_names());
  if (ending.resolution == Resolution::runners_removed) return names + " left the pool.";
  if (ending.resolution == Resolution::window_passed) return names + " stopped flapping, but only by staying offline.";
  return fmt::format("{} stayed online for {}.", names, describe(overview.fleet.policy.tuning.flapping_window / 2));
}

void runner_stuck(WordedFinding& finding, const fleet::Overview& /*overview*/) {
  finding.summary = count_runners(finding, "runner is stuck", "runners are stuck");
  finding.impact = "A stuck runner takes no other job, so the pool is smaller than it looks.";
  finding.advice =
      fmt::format("Cancel the job if there is one. If the runner stays busy, {}.",
                  finding.machines.are_autoscaled ? "delete its pod or machine, and the autoscaler will start another"
                                                  : "restart its service");
}

std::string no_longer_stuck(const Ending& ending, const WordedFinding& last, const fleet::Overview& /*overview*/) {
  const std::string names = name_some(last.runner_names());
  if (ending.why == Ending::Why::job_ended) return fmt::format("The job on {} has ended.", names);
  if (ending.resolution == Resolution::runners_removed) return names + " left the pool.";
  return names +
         (ending.resolution == Resolution::recovered ? " can take jobs again." : " went from stuck to offline.");
}

void runner_failing(WordedFinding& finding, const fleet::Overview& overview) {
  if (finding.churns()) {
    finding.summary =
        fmt::format("{} ran out of disk space in {}", count_of(finding.jobs.size(), "runner"), pool_in_words(finding));
    finding.impact = "Their jobs failed, and the next runners have disks of the same size.";
    finding.advice = "Give this pool's runners larger disks, or find what has grown in the image or the jobs.";
    return;
  }
  finding.summary = count_runners(finding, "runner is failing jobs", "runners are failing jobs");
  finding.impact = "Good changes go red, and a runner that fails fast takes more than its share of the jobs.";
  finding.advice = "Stop the runner's service, check its disk and tools against the job's log, then re-run the jobs.";
  const fleet::Job* latest =
      finding.jobs.empty() ? nullptr : overview.fleet.find_job(finding.jobs.back().run, finding.jobs.back().id);
  for (const judge::OperatorRule& rule : overview.fleet.policy.causes) {
    if (latest && rule.name == latest->cause && !rule.advice.empty()) finding.advice = rule.advice + ".";
  }
}

std::string no_longer_failing(const Ending& ending, const WordedFinding& last, const fleet::Overview& overview) {
  const std::string names = name_some(last.runner_names());
  const std::string window = failure_window_of(last, overview);
  if (last.churns())
    return fmt::format("Fewer than {} disks have filled in {} in the last {}.",
                       overview.fleet.policy.tuning.full_ephemeral_disks, pool_in_words(last), window);
  if (ending.resolution == Resolution::runners_removed) return names + " left the pool.";
  if (ending.resolution == Resolution::recovered) return names + " passed again what had been failing there.";
  return fmt::format("The failures of {} no longer stand out, but no later pass shows that anything was mended.",
                     names);
}

void out_of_service(WordedFinding& finding, const fleet::Overview& /*overview*/) {
  finding.summary = fmt::format("{} been out of service for over a week: {}",
                                count_of(finding.runners.size(), "runner has", "runners have"),
                                short_names(finding.runner_names(), 5));
  finding.impact = "Nothing else is told of a drained runner, whatever becomes of it.";
  finding.advice = "Return each with runnerwatch undrain NAME once it is mended, or remove it from GitHub.";
}

std::string back_in_service(const Ending& ending, const WordedFinding& last, const fleet::Overview& /*overview*/) {
  return name_some(last.runner_names()) +
         (ending.resolution == Resolution::recovered ? " returned to service." : " left the pool.");
}

void runner_slow(WordedFinding& finding, const fleet::Overview& /*overview*/) {
  finding.summary =
      count_runners(finding, "runner is far slower than its peers", "runners are far slower than their peers");
  finding.impact = finding.jobs.empty() ? "A run takes as long as its slowest job, and the pool gets through fewer."
                                        : fmt::format("{} ran out of time through no fault of the change.",
                                                      count_of(finding.jobs.size(), "job"));
  finding.advice =
      "Look at the machine for leftover processes, swapping, a nearly full disk or heat. Stop its service until it is "
      "mended.";
}

std::string no_longer_slow(const Ending& ending, const WordedFinding& last, const fleet::Overview& /*overview*/) {
  const std::string names = name_some(last.runner_names());
  if (ending.resolution == Resolution::runners_removed) return names + " left the pool.";
  if (ending.resolution == Resolution::recovered) return fmt::format("Jobs take their usual time on {} again.", names);
  return fmt::format(
      "The pace of {} no longer stands out from its own last week, which doesn't show that it is mended.", names);
}

}  // namespace

std::vector<Kind> of_runners() {
  return {{"heartbeat_lost", "heartbeat loss", heartbeat_lost, no_longer_offline, "Interrupted job"},
          {"never_online", "runners never seen online", never_online, no_longer_offline},
          {"runner_flapping", "flapping runners", runner_flapping, no_longer_flapping},
          {"runner_stuck", "stuck runners", runner_stuck, no_longer_stuck},
          {"runner_failing", "failing runners", runner_failing, no_longer_failing},
          {"runner_slow", "slow runners", runner_slow, no_longer_slow},
          {"out_of_service", "runners out of service", out_of_service, back_in_service}};
}

}  // namespace runnerwatch::text
