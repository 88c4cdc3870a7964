#include <fmt/format.h>

#include "text/phrases.h"

namespace runnerwatch::text {
namespace {

using detect::WaitReason;

// "its only runner is", "all 3 online runners are"
std::string all_are(const WaitReason& reason) {
  const std::string_view online = reason.some_are_offline ? "online " : "";
  if (reason.count == 1) return fmt::format("its only {}runner is", online);
  return fmt::format("{} {}runners are", reason.count == 2 ? "both" : fmt::format("all {}", reason.count), online);
}

std::string why_in_words(const WaitReason& reason) {
  using enum WaitReason::Why;
  switch (reason.why) {
    case runners_unreadable: return "its runners can't be read";
    case only_a_group: return "runs-on names only a runner group";
    case unknown_status: return "its runners have a status that is neither online nor offline";
    case runners_unwatched: return "its runners aren't watched";
    case no_match: return reason.count == 1 ? "no runner has this label" : "no runner has all these labels";
    case group_denies: return all_are(reason) + " in a runner group that denies it";
    case group_is_closed: return all_are(reason) + " in a runner group that no repository may use";
    case too_old: return all_are(reason) + " too old for GitHub to give jobs to";
    case image_too_old: return "its autoscaled pool starts runners that are too old for GitHub";
    case offline: return all_are(reason) + " offline";
    case drained: return all_are(reason) + " out of service";
    case idle:
      return fmt::format("{} idle, yet GitHub gives {} no job",
                         count_of(reason.count, "matching runner is", "matching runners are"),
                         reason.count == 1 ? "it" : "them");
    case stuck: return all_are(reason) + " busy, but getting nowhere";
    case runner_free: return "a runner has come free, and may take it";
    case runs_too_few:
      return fmt::format("its autoscaled pool runs only {} at once, where {} are usual", count_of(reason.count, "job"),
                         reason.usual_count);
    case never_connects: return "its autoscaled pool registers runners that never connect";
    case adds_none: return "its autoscaled pool adds no runner";
    case has_none_online: return "its autoscaled pool has no runner online";
    case just_offline: return all_are(reason) + " only just offline";
    case replacing_runners: return "its autoscaled pool was full, and is replacing its runners";
    case awaiting_capacity: return "its autoscaler has yet to provide a runner";
    case busy: break;
  }
  return all_are(reason) + " busy";
}

std::string advice_on_runners_out_of_action(const WaitReason& reason) {
  const auto& [stuck, unregistered, offline, too_old] = reason.out_of_action;
  std::vector<std::string> remedies;
  if (!stuck.empty())
    remedies.push_back(fmt::format("Free {}: cancel the job, or restart the runner.", name_some(stuck)));
  if (!unregistered.empty()) remedies.push_back(fmt::format("Register {} again.", name_some(unregistered)));
  if (!offline.empty()) {
    remedies.push_back(reason.is_off_duty ? fmt::format("Start {} if these jobs can't wait for the off hours to end.",
                                                        name_some(offline))
                                          : fmt::format("Bring back {}.", name_some(offline)));
  }
  if (!too_old.empty()) remedies.push_back(fmt::format("Update {}.", name_some(too_old)));
  return join(remedies, " ");
}

std::string advice_on_busy_runners(const WaitReason& reason) {
  if (std::string remedies = advice_on_runners_out_of_action(reason); !remedies.empty()) return remedies;
  if (reason.usual_until) {
    return fmt::format("Nothing needs mending: {}. It becomes a warning at a wait of {}.",
                       reason.has_busy_wait ? "busy_wait allows for this" : "such waits are usual here",
                       describe(*reason.usual_until));
  }
  if (reason.load == WaitReason::Load::no_job)
    return "No job that can be seen is running there. Unless they work for a repository that isn't watched, restart "
           "the busy runners.";
  if (reason.load == WaitReason::Load::jobs_may_hang)
    return "See whether the jobs that hold the runners are moving, and cancel any that hangs. If they are, the pool is "
           "too small for this load.";
  return fmt::format(
      "{}, or cancel runs that are no longer needed.",
      reason.is_autoscaled ? "See whether the autoscaler is at its limit, and raise that" : "Add runners to this pool");
}

std::string advice_on_idle_runners(const WaitReason& reason, const detect::Machines& machines) {
  const std::string_view restart =
      machines.are_autoscaled ? "have the autoscaler replace the idle runners" : "restart the runner service";
  return reason.knows_groups ? fmt::format(
                                   "See GitHub's status page, and whether runs-on also names another group. Then {}, "
                                   "or cancel and re-run the job.",
                                   restart)
                             : fmt::format(
                                   "Check that the runner's group allows this repository and workflow, which couldn't "
                                   "be read. Then see GitHub's status page, and {}.",
                                   restart);
}

}  // namespace

std::string in_words(const WaitReason& reason) {
  std::string words = why_in_words(reason);
  if (reason.brownout_of) words += fmt::format(", probably because {} is outdated", reason.brownout_of->text());
  return reason.is_near_expiry ? words + ", and GitHub will soon cancel the oldest" : words;
}

std::string advice_on(const WaitReason& reason, const detect::Machines& machines) {
  using enum WaitReason::Why;
  constexpr const char* rebuild = "Rebuild the runner image with the latest version, and roll it out.";
  switch (reason.brownout_of ? too_old : reason.why) {
    case runners_unreadable: return reason.failure ? reason.failure->remedy : "See the monitor_blind incident.";
    case only_a_group:
      return "Open the job to see its group, and check that group's runners. Add a label to runs-on so that the cause "
             "can be told next time.";
    case unknown_status: return "Look at those runners on GitHub.";
    case runners_unwatched:
      return "Check the service or enterprise that owns that runner. If it is yours, watch the place where it is "
             "registered.";
    case no_match:
      return reason.may_be_a_typo
                 ? "Correct runs-on in the workflow, or register a runner with these labels. If an autoscaler should "
                   "start one, check that."
                 : "Bring back the runners that had these labels, or check the autoscaler that should start them.";
    case group_denies:
      return "Allow this repository or workflow in the runner group's settings, or ask for runners that it may use.";
    case group_is_closed:
      return "If they were drained, mend and undrain them. Otherwise allow this repository in the runner group's "
             "settings.";
    case too_old: return machines.are_autoscaled ? rebuild : "Update these runners to the latest version.";
    case image_too_old: return rebuild;
    case offline:
      return reason.is_off_duty
                 ? "Start a runner if these jobs can't wait for the off hours to end."
                 : fmt::format("Bring a runner back: check its machine, then {}. The jobs will start by themselves.",
                               service_of(machines));
    case drained: return "Return one with runnerwatch undrain NAME. The jobs will start by themselves.";
    case idle: return advice_on_idle_runners(reason, machines);
    case runner_free: return "";
    case never_connects:
      return "Look at a new pod or machine: whether it is scheduled, gets its image, starts the runner and can reach "
             "GitHub.";
    case runs_too_few:
    case adds_none:
    case has_none_online:
      return "Check the autoscaler: its log, its limit, pending pods or machines, and the quota and capacity behind "
             "it.";
    default: return advice_on_busy_runners(reason);
  }
}

}  // namespace runnerwatch::text
