#include "fleet/facts/webhooks.h"

#include "fleet/facts/fleet.h"

namespace runnerwatch::fleet {

bool is_told_by_webhooks(const Fleet& fleet, const Run& run) {
  const Repo& repo = fleet.repos.at(run.repo);
  if (!repo.has_webhooks()) return false;
  Time known_at = std::max(run.health.read_at(), run.heard_of ? run.created : long_ago);
  // A start finds too many at work to read at once, so they count as having lost a webhook.
  if (run.created < fleet.started && run.status != "queued") known_at = std::max(known_at, fleet.started);
  return known_at + intervals_to_deliver * fleet.policy.interval >= repo.webhooks.since;
}

bool is_told_in_full(const Run& run) {
  if (!run.completed() || !run.heard_of) return false;
  bool any_failed = false;
  bool has_this_attempt = false;
  for (const auto& [_, job] : run.jobs) {
    if (job.status != JobStatus::completed) return false;
    has_this_attempt = has_this_attempt || job.attempt == run.attempt;
    any_failed = any_failed || (job.attempt == run.attempt && did_not_succeed(job));
  }
  return has_this_attempt && (any_failed || run.conclusion == "success");
}

}  // namespace runnerwatch::fleet
