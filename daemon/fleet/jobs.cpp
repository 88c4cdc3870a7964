#include "fleet/jobs.h"

#include <array>

#include "base/collections.h"
#include "fleet/fleet.h"
#include "fleet/larger_runners.h"

namespace runnerwatch::fleet {
namespace {

// GitHub ends a queued job after 24 hours, and has been seen to take 26 minutes more.
constexpr Duration longest_real_wait = 24h + 30min;

constexpr std::size_t overtakings_of_a_ghost = 20;

void note_overtaking(const Job& started, const std::vector<Job*>& waiting) {
  for (Job* job : waiting) {
    // A job that started after the wait was last confirmed may not have overtaken it.
    const bool overtook = started.created > job->queued_at && *started.started <= job->seen_at;
    if (overtook && job->overtaking.overtaken_by.size() < overtakings_of_a_ghost && started.labels == job->labels)
      job->overtaking.overtaken_by.insert(started.id);
  }
}

bool a_runner_idles(const Fleet& fleet, const Repo& repo, const Job& job) {
  return std::ranges::any_of(fleet.lists_serving(repo), [&](const RunnerList* list) {
    return std::ranges::any_of(list->runners, [&](const auto& entry) {
      const Runner& runner = entry.second;
      return runner.stays_idle(fleet.policy) && runner.offered.covers(job.labels) &&
             !is_made_for_another_run(runner, job) && !denial(fleet, *list, runner, job);
    });
  });
}

bool looks_hosted(const Labels& labels) {
  constexpr std::array prefixes{"ubuntu-", "windows-", "macos-", "xcode-"};
  return !labels.has("self-hosted") && std::ranges::any_of(labels.names(), [&](const std::string& label) {
    return std::ranges::any_of(prefixes, [&](const char* prefix) { return label.starts_with(prefix); });
  });
}

}  // namespace

std::string runs_on(const Job& job) { return job.labels.empty() ? "(group)" : job.labels.joined(); }

bool ran_on_standard_hosted_runner(const Job& job) { return job.runner_group == "GitHub Actions"; }

bool ran_on_larger_runner(const Job& job) {
  const auto name = larger_runner_named_in(job.runner_name);
  return name && job.labels == Labels({*name});
}

bool is_hosted(const Fleet& fleet, const Repo& repo, const Job& job) {
  if (ran_on_standard_hosted_runner(job)) return true;
  if (job.runner_listed || (job.started && fleet.list_holding(repo, job.runner_name))) return false;
  if (fleet.thresholds(job).ignores(job.labels)) return true;
  if (!looks_hosted(job.labels) && !names_a_larger_runner(fleet, repo, job.labels) && !ran_on_larger_runner(job))
    return false;
  // Self-hosted pools use such names too, so what is known of them outranks the hint.
  return !names_a_scale_set(job.runner_name) && pools_serving(fleet, repo, job.labels).empty();
}

bool is_ghost(const Run& run, const Job& job, Time now) {
  if (job.status == JobStatus::completed) return false;
  if (run.completed() && job.attempt <= run.attempt) return true;
  return job.status == JobStatus::queued && (job.overtaking.passed_over || now - job.queued_at > longest_real_wait);
}

void find_passed_over_jobs(Fleet& fleet, Time now) {
  std::map<Id, std::vector<Job*>> long_waits;  // By repository.
  for (auto& [_, run] : fleet.runs) {
    for (auto& [id, job] : run.jobs) {
      const bool waited_long =
          waits_for_runner(run, job, now) && now - job.queued_at > fleet.thresholds(job).queue_wait / 2;
      if (waited_long && !job.labels.empty()) long_waits[run.repo].push_back(&job);
    }
  }
  for (const auto& [_, run] : fleet.runs) {
    const auto* waiting = find_in(long_waits, run.repo);
    if (!waiting) continue;
    for (const auto& [id, other] : run.jobs) {
      if (other.started && !other.copy) note_overtaking(other, *waiting);
    }
  }
  for (const auto& [repo, jobs] : long_waits) {
    for (Job* job : jobs) {
      job->overtaking.passed_over = job->overtaking.overtaken_by.size() == overtakings_of_a_ghost &&
                                    a_runner_idles(fleet, fleet.repos.at(repo), *job);
    }
  }
}

bool will_need_a_cause(const Fleet& fleet, const Run& run, const Job& job, Time now) {
  if (job.status != JobStatus::queued || is_ghost(run, job, now)) return false;
  const Duration just_in_time = fleet.thresholds(job).queue_wait - 2 * fleet.policy.interval;
  return std::max(now - job.queued_at, Duration{}) >= fleet.policy.look_for_cause_after.value_or(just_in_time);
}

bool did_not_succeed(const Job& job) {
  return job.status == JobStatus::completed && !holds(std::array{"success", "skipped", "neutral"}, job.conclusion);
}

bool lost_its_runner(const Job& job) {
  return job.cause == JobCause::lost_communication || job.cause == JobCause::runner_shutdown;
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
