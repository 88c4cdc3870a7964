#include "judge/cause.h"

#include <array>
#include <ranges>

#include "base/collections.h"

namespace runnerwatch::judge {

std::span<const Cause> built_in_causes() {
  using enum Blame;
  // clang-format off
  static const std::vector<Cause> table{
      {"lost_communication", infrastructure, "the runner stopped answering", "Re-run it, and look for a machine that died"},
      {"runner_shutdown", infrastructure, "the runner was shut down in mid-job", "Re-run it, and look for evictions and reboots"},
      {"interrupted", infrastructure, "the runner broke it off, though nobody cancelled it", "Re-run it, and look for evictions and a lack of memory"},
      {"disk_full", infrastructure, "the runner's disk was full", "Free or enlarge the disk"},
      {"cancel_ignored", infrastructure, "the runner didn't answer its cancellation", "Restart the runner, and look for a machine that hangs or swaps"},
      {"no_runner", infrastructure, "no runner came for a day", "Check that a runner with its labels is online"},
      {"not_acquired", infrastructure, "a runner was assigned, but never took it", "Re-run it, and check the runner's network"},
      {"runner_too_old", infrastructure, "the runner is too old for an action", "Update the runner, or its image"},
      {"hook_failed", infrastructure, "a hook of the runner failed", "Mend the script that ACTIONS_RUNNER_HOOK_JOB_STARTED or _COMPLETED names"},
      {"setup_failed", infrastructure, "the runner couldn't set the job up", "Read the log's first step, and the runner's _diag folder"},
      {"docker_unavailable", infrastructure, "Docker didn't work on the runner", "Start Docker, and check that the runner's account may use it"},
      {"pod_failed", infrastructure, "the job's pod didn't start, or was lost", "Look at the pod's events, and at the cluster's capacity"},
      {"gpu_lost", infrastructure, "the runner's GPU or other accelerator was missing or faulty", "Run nvidia-smi or its like there, and reload the driver or reboot"},
      {"cache_damaged", infrastructure, "a cache or a cached tool on the runner was damaged", "Delete that cache, and don't let runners share it"},
      {"workspace_broken", infrastructure, "the runner's folders were locked, damaged or unwritable", "Clear the runner's _work folder, and check who owns it"},
      {"machine_fault", infrastructure, "the runner's machine was faulty or lacked something", "Check the machine or its image against the job's log"},
      {"dns_failed", infrastructure, "the runner couldn't look up a host", "Check the runner's DNS"},
      {"tls_failed", infrastructure, "the runner couldn't make a secure connection", "Check the runner's proxy, authorities and clock"},
      {"network_failed", infrastructure, "a connection from the runner failed", "Re-run it, and check the runner's network and proxy"},
      {"runner_failing", infrastructure, "its runner was failing jobs that others pass", "Re-run it once that runner is mended or out of service"},
      {"runner_slow", infrastructure, "it ran out of time on a runner that was far slower than its peers", "Re-run it once that runner is mended or out of service"},
      {"pool_failing", infrastructure, "its pool was failing jobs of many changes", "Re-run it once the pool is mended"},
      {"billing", external, "GitHub refused it for billing or a quota", "Ask an owner of the account to look at its billing"},
      {"github_error", external, "GitHub answered with an error", "See GitHub's status page, then re-run it"},
      {"rate_limit", external, "a service's rate limit was reached", "Re-run it later; log in to the service, or use a mirror"},
      {"action_download", external, "an action couldn't be downloaded", "Re-run it; if that recurs, check the way to codeload.github.com"},
      {"service_error", external, "a registry or another service failed", "Re-run it later"},
      {"fails_on_base", base, "the same job fails in the same way on the base branch", "Wait for that branch to be mended, then update the change from it"},
      {"workflow_error", job, "the workflow asks for what is wrong or missing", "Correct the workflow"},
      {"job_failed", job, "a step of its own failed", "Read that step's log"},
      {"timed_out", unknown, "it ran out of time", "Compare it with earlier runs"},
      {"killed", unknown, "it was killed, often for lack of memory", "Compare the memory that it needs with the runner's"},
      {"passed_on_rerun", unknown, "it passed in another attempt", "Look for a flaky test, or a difference between the runners"},
      {"connection_failed", unknown, "something that the job talks to failed", "See whether the job itself starts that service"},
      {"environment", unknown, "a tool, file or port was missing or in the way", "See whether the change asks for it; if not, compare the runner with one where it passed"},
      {"action_failed", unknown, "an action that fetches or stores something failed", "Check its inputs, then re-run it"},
      {"containers_failed", unknown, "its containers didn't start", "Check the workflow's images and options, then the runner's Docker"},
      {"checkout_failed", unknown, "the checkout failed", "Check the workflow's ref and token, then the runner's workspace"},
      {"cleanup_failed", unknown, "it failed while cleaning up", "Read that step's log"},
      {"cancelled_unasked", unknown, "it was cancelled, though its run was not", "Re-run it, and look at its runner's _diag folder"},
      {"inconclusive", unknown, "tests failed after a fault that they may have staged", "Read that step's log"},
      {"unknown_error", unknown, "it ended in an unknown error or exit code, with no sign of a mistake in the change", "Read that step's log, and see whether it passes on another runner"},
      {"unknown", unknown, "nothing that could be read says why", "Open the job's page"},
      {"superseded", none, "a newer run cancelled it", ""},
      {"fail_fast", none, "another job's failure cancelled it", ""},
      {"cancelled", none, "it was cancelled", ""},
  };
  // clang-format on
  return table;
}

const Cause* built_in(std::string_view name) {
  const auto found = std::ranges::find(built_in_causes(), name, &Cause::name);
  return found == built_in_causes().end() ? nullptr : &*found;
}

Cause cause_named(std::string_view name, const OperatorRules& rules) {
  const Cause* known = built_in(name);
  Cause cause = known ? *known : Cause{name, Blame::unknown, "it matches one of the operator's causes", ""};
  for (const OperatorRule& rule : rules | std::views::reverse) {
    if (rule.name != name) continue;
    if (!known) cause.blame = rule.blame;
    if (!rule.advice.empty()) cause.advice = rule.advice;
  }
  return cause;
}

bool is_loss_of_runner(std::string_view cause) { return cause == "lost_communication" || cause == "runner_shutdown"; }

Blame blame_of_cause(std::string_view cause, bool waited_unusually_long, const OperatorRules& rules) {
  return cause == "superseded" && waited_unusually_long ? Blame::infrastructure : cause_named(cause, rules).blame;
}

bool may_be_the_machines_doing(std::string_view cause, const OperatorRules& rules) {
  const Blame blame = cause_named(cause, rules).blame;
  if (!built_in(cause)) return blame == Blame::infrastructure || blame == Blame::unknown;
  constexpr std::array elsewhere{"no_runner",    "not_acquired",   "billing",
                                 "github_error", "workflow_error", "cancelled_unasked"};
  return blame != Blame::none && !is_loss_of_runner(cause) && !holds(elsewhere, cause);
}

}  // namespace runnerwatch::judge
