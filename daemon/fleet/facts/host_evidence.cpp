#include "fleet/facts/host_evidence.h"

#include "fleet/facts/fleet.h"

namespace runnerwatch::fleet {
namespace {

// GitHub ends a lost runner's job when its lease runs out.
constexpr Duration lease_of_a_job = 10min;
// Over more, too much that did no harm will have happened on a machine.
constexpr Duration longest_unwatched = 1h;
// For a listing and a scrape to follow an event.
constexpr int intervals_to_be_seen = 3;

// How long GitHub takes to show a dead runner as offline is unknown. The operator's patience stands in for it.
Duration look_back(const Policy& policy, const ScopedName& pool) {
  return std::min<Duration>(policy.thresholds(pool).offline_after, lease_of_a_job) +
         2 * intervals_to_be_seen * policy.interval;
}

Time last_sign_of(const Job& job, Time end) {
  return std::min(std::max(job.started.value_or(end), job.last_step.value_or(long_ago)), end);
}

}  // namespace

LossWindow window_of_offline_runner(const Policy& policy, const ScopedName& pool, const Runner& runner,
                                    const Job* job) {
  const Presence& presence = runner.presence;
  const Time since = presence.offline_since == never ? runner.seen_at : presence.offline_since;
  const Duration slack = intervals_to_be_seen * policy.interval;
  // While the daemon was down or blind, the list may have shown it for long.
  const Time shown_from = presence.last_online == long_ago
                              ? since
                              : std::clamp(presence.last_online + policy.interval, since - longest_unwatched, since);
  Time from = shown_from - look_back(policy, pool);
  if (job) from = std::min(from, std::max(since - lease_of_a_job, last_sign_of(*job, since) - policy.interval));
  return {std::max({from, std::min(runner.work.last_work, since) - slack, presence.returned_at - policy.interval}),
          since, since + slack};
}

LossWindow window_of_lost_job(const Policy& policy, const Job& job) {
  const Duration slack = intervals_to_be_seen * policy.interval;
  const Time end = job.completed.value_or(std::min(job.runner_missing_since, job.seen_at));
  const Time last_sign = last_sign_of(job, end);
  const Time died = job.completed && job.cause != "runner_shutdown" ? std::max(end - lease_of_a_job, last_sign) : end;
  const Time from = std::min(died - look_back(policy, job.pool), job.completed ? died : end - lease_of_a_job);
  return {std::max(from, last_sign - policy.interval), died, end + slack};
}

const HostEvidence* evidence_on(const HostEvidences& all, const std::string& runner, const LossWindow& window) {
  const HostEvidence* evidence = find_in(all, runner);
  return evidence && evidence->window.overlaps(window) ? evidence : nullptr;
}

}  // namespace runnerwatch::fleet
