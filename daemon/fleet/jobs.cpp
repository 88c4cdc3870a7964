#include "fleet/jobs.h"

#include <array>

#include "fleet/pools.h"

namespace runnerwatch::fleet {
namespace {

// GitHub ends a queued job after 24 hours, and has been seen to take 26 minutes more.
constexpr Duration longest_real_wait = 24h + 30min;

bool looks_hosted(const Labels& labels) {
  constexpr std::array prefixes{"ubuntu-", "windows-", "macos-", "xcode-"};
  return !labels.has("self-hosted") && std::ranges::any_of(labels.names(), [&](const std::string& label) {
    return std::ranges::any_of(prefixes, [&](const char* prefix) { return label.starts_with(prefix); });
  });
}

}  // namespace

std::string runs_on(const Job& job) { return job.labels.empty() ? "(group)" : job.labels.joined(); }

bool ran_on_standard_hosted_runner(const Job& job) { return job.runner_group == "GitHub Actions"; }

bool is_hosted(const Fleet& fleet, const Repo& repo, const Job& job) {
  if (ran_on_standard_hosted_runner(job)) return true;
  if (!looks_hosted(job.labels) || job.runner_listed) return false;
  // Self-hosted pools use such names too, so what is known of runners outranks the hint.
  if (job.started && (fleet.list_holding(repo, job.runner_name) || names_a_scale_set(job.runner_name))) return false;
  return pools_serving(fleet, repo, job.labels).empty();
}

bool is_ghost(const Run& run, const Job& job, Time now) {
  if (job.status == JobStatus::completed) return false;
  if (run.completed() && job.attempt <= run.attempt) return true;
  return job.status == JobStatus::queued && now - job.queued_at > longest_real_wait;
}

bool is_unfinished(const Run& run, const Job& job, Time now) {
  return job.status != JobStatus::completed && !is_ghost(run, job, now);
}

bool waits_for_runner(const Run& run, const Job& job, Time now) {
  return job.status == JobStatus::queued && !job.hosted && !is_ghost(run, job, now);
}

bool runs_on_own_runner(const Run& run, const Job& job, Time now) {
  return job.status == JobStatus::running && job.started && !job.hosted && !is_ghost(run, job, now);
}

bool is_settled(const Fleet& fleet, const Run& run) {
  if (!run.completed() || run.jobs_outdated()) return false;
  // Jobs can lag behind their run for a moment; those that still do later are ghosts.
  const bool waited = run.health.read_at() - run.changed_at >= 2 * fleet.policy.interval;
  return std::ranges::all_of(run.jobs, [&](const auto& entry) {
    return entry.second.status == JobStatus::completed || (waited && entry.second.attempt <= run.attempt);
  });
}

}  // namespace runnerwatch::fleet
