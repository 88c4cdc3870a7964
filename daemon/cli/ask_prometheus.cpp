#include "cli/ask_prometheus.h"

#include <fmt/format.h>

#include "cli/send_and_wait.h"
#include "cli/terminal.h"
#include "machines/watcher.h"

namespace runnerwatch::cli {

machines::Round played(machines::Round round, const config::Config& config) {
  while (!round.is_done()) round.take(send_and_wait(round.request(), client_for_prometheus(config)));
  return round;
}

fleet::HostEvidences evidence_for(const detect::Explanation& explanation, const config::Config& config, Time now) {
  const fleet::Policy& policy = config.monitor.policy;
  machines::Losses losses;
  Time latest = long_ago;
  for (const detect::ExplainedJob& each : explanation.jobs) {
    if (!detect::may_show_on_its_machine(*each.job, each.verdict) || losses.size() == machines::Round::most_runners)
      continue;
    latest = std::max(latest, (losses[each.job->runner_name] = fleet::window_of_lost_job(policy, *each.job)).to);
  }
  if (losses.empty() || config.monitor.machines.url.empty()) return {};
  const machines::Round round = played(
      {config.monitor.machines, std::move(losses), std::min(now, latest + machines::time_to_learn(policy))}, config);
  if (const auto& failure = round.failure())
    complain(fmt::format("the runners' machines couldn't be looked at: {}. {}", failure->message, failure->remedy));
  return round.evidence();
}

}  // namespace runnerwatch::cli
