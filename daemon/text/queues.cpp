#include "text/kinds.h"

namespace runnerwatch::text {
namespace {

// What was mended before the queue began to drain.
std::string_view fault_named(std::string_view cause) {
  static const std::map<std::string_view, std::string_view> faults{
      {"all_offline", "its runners were offline"},
      {"all_drained", "its runners were out of service"},
      {"all_busy", "its runners were stuck"},
      {"not_scaling", "its autoscaler added no runner"},
      {"not_dispatching", "GitHub gave its runners no job"},
      {"no_matching_runner", "no runner had its labels"},
      {"group_denied", "a runner group denied it"},
      {"version_blocked", "its runners were too old"},
  };
  return faults.contains(cause) ? faults.at(cause) : "a fault";
}

void queue_starved(WordedFinding& finding, const fleet::Overview& overview) {
  const detect::Starvation& queue = *finding.as<detect::Starvation>();
  const std::string name = short_name(finding.runs_on());
  finding.title = "queue starvation for " + name;
  finding.impact = fmt::format("Runs in {} are held up. GitHub cancels a job that has waited for 24 hours.",
                               name_some(finding.repos(), 3));
  if (queue.waiting == 1 && !finding.linked_job.empty()) finding.links.front().title = "Waiting job";
  if (queue.drain) {
    finding.summary = fmt::format("The queue for {} is draining after {}: up to {} left", name,
                                  fault_named(finding.cause), count_of(queue.waiting, "job is", "jobs are"));
    finding.advice = queue.drain->lacks_runners ? "Bring back the runners that are still offline."
                                                : "There is nothing more to mend.";
    finding.advice += " To speed it up, cancel the runs that are no longer needed.";
    return;
  }
  const Duration longest = overview.queues.at({finding.key.scope, finding.runs_on()}).oldest_wait();
  finding.summary = fmt::format("{} {} for {}: {}", count_of(queue.waiting, "job has waited", "jobs have waited up to"),
                                describe(longest), name, in_words(queue.reason));
  finding.advice = advice_on(queue.reason, finding.machines);
  if (finding.caused_by && finding.caused_by->kind == "runner_failing")
    finding.advice = "Take the failing runners out of service first: their jobs are run again, which adds to the load.";
  if (!finding.comes_of_githubs_outage()) return;
  finding.summary += fmt::format(", because of {}", trouble_of(finding.caused_by->kind));
  finding.advice =
      "There is nothing to mend here: GitHub itself is failing to hand out jobs. They will start when it recovers.";
}

std::string no_longer_starved(const Ending& ending, const WordedFinding& last, const fleet::Overview& /*overview*/) {
  const std::string name = short_name(last.runs_on());
  switch (ending.why) {
    case Ending::Why::as_full_as_usual: return fmt::format("The queue for {} is only as full as is usual there.", name);
    case Ending::Why::other_queue:
      return fmt::format("Its jobs are now watched as the queue {}.", short_name(ending.names.front()));
    case Ending::Why::held_by_matrix:
      return fmt::format("The jobs for {} turned out to wait for other legs of their matrix.", name);
    case Ending::Why::repos_out_of_reach: return out_of_reach(last);
    default: break;
  }
  if (ending.resolution == Resolution::recovered) return fmt::format("Jobs for {} are getting runners again.", name);
  return fmt::format(
      "The jobs for {} were cancelled or given up without ever getting a runner. Nothing shows that the cause is gone, "
      "so the next ones may wait too.",
      name);
}

}  // namespace

std::string out_of_reach(const detect::Finding& last) {
  return fmt::format("{} can no longer be seen: archived, deleted, excluded or out of the token's reach.",
                     last.jobs.empty() ? "It" : name_some(last.repos(), 3));
}

std::vector<Kind> of_queues() {
  return {{"queue_starved", "queue starvation", queue_starved, no_longer_starved, "Oldest job"}};
}

}  // namespace runnerwatch::text
