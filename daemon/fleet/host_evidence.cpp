#include "fleet/host_evidence.h"

#include "base/collections.h"
#include "fleet/fleet.h"

namespace runnerwatch::fleet {
namespace {

// GitHub ends a lost runner's job when its lease runs out.
constexpr Duration lease_of_a_job = 10min;
// For a listing and a scrape to follow an event.
constexpr int intervals_to_be_seen = 3;

// How long GitHub takes to show a dead runner as offline is unknown. The operator's patience stands in for it.
Duration look_back(const Policy& policy, const ScopedName& pool) {
  return std::min<Duration>(policy.thresholds(pool).offline_after, lease_of_a_job) +
         2 * intervals_to_be_seen * policy.interval;
}

}  // namespace

LossWindow window_of_offline_runner(const Policy& policy, const ScopedName& pool, const Runner& runner) {
  const Time since = runner.presence.offline_since == never ? runner.seen_at : runner.presence.offline_since;
  const Duration slack = intervals_to_be_seen * policy.interval;
  return {std::max(since - look_back(policy, pool), std::min(runner.work.last_work, since) - slack), since,
          since + slack};
}

LossWindow window_of_lost_job(const Policy& policy, const Job& job) {
  const Duration slack = intervals_to_be_seen * policy.interval;
  const Time end = job.completed.value_or(std::min(job.runner_missing_since, job.seen_at));
  const Time last_sign = std::min(std::max(job.started.value_or(end), job.last_step.value_or(long_ago)), end);
  const Time died = job.completed && job.cause != "runner_shutdown" ? std::max(end - lease_of_a_job, last_sign) : end;
  return {std::max(died - look_back(policy, job.pool), last_sign - policy.interval), died, end + slack};
}

const HostEvidence* evidence_on(const HostEvidences& all, const std::string& runner, const LossWindow& window) {
  const HostEvidence* evidence = find_in(all, runner);
  return evidence && evidence->window.overlaps(window) ? evidence : nullptr;
}

}  // namespace runnerwatch::fleet
