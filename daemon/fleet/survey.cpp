#include "fleet/survey.h"

#include <unordered_map>

#include "base/collections.h"
#include "fleet/jobs.h"

namespace runnerwatch::fleet {
namespace {

using JobsByRunner = std::unordered_map<const Runner*, const Job*>;

RunnerState state_of(const Runner& runner, const Job* job) {
  if (!runner.online) return runner.offline() ? RunnerState::offline : RunnerState::unknown;
  // `busy` can be false in mid-job, but the job must have been seen running since the flag fell.
  return runner.busy || (job && job->seen_at > runner.idle_since) ? RunnerState::busy : RunnerState::idle;
}

// After a 401 and in a long pause, the lists of jobs are hardly tried, and so don't fail.
bool reads_have_stopped(const Fleet& fleet, const std::string& scope, Time now) {
  const auto& failure = fleet.lists.at(scope).health.failure;
  return (failure && failure->trouble == Trouble::unauthorized) ||
         fleet.scopes.at(scope).late.reads_resume_at > now + 61s;
}

// Whether the runners that are filed under `name` take that scope's jobs.
bool serves(const std::string& name, const std::string& scope) {
  return name == scope || name == owner_of(scope) || is_enterprise(name);
}

bool fails_for_now(const Health& health) { return health.failure && !health.refused(); }

bool hides_an_outcome(const Fleet& fleet, const Run& run, bool is_concerned, Time now) {
  const Repo& repo = fleet.repos.at(run.repo);
  const Scope& scope = fleet.scopes.at(repo.scope);
  // One run's list can be broken for good, and must not hold every incident open.
  const bool is_recent = run.updated > now - (run.completed() ? fleet.job_memory() : one_day);
  if (run.health.failure && is_recent && (is_concerned || scope.last_job_list_failure > scope.job_lists.read_at()))
    return true;
  return fails_for_now(scope.annotations) &&
         std::ranges::any_of(run.jobs, [](const auto& entry) { return entry.second.awaits_diagnosis; });
}

void add_started_job(Survey& survey, const Run& run, const Job& job, JobsByRunner& running) {
  const Fleet& fleet = survey.fleet;
  const bool is_running = runs_on_own_runner(run, job, survey.now);
  const bool recent = job.completed.value_or(long_ago) >= survey.now - fleet.thresholds(job).failure_window;
  if (is_running || recent) survey.pools[job.pool].jobs.push_back(&job);
  if (!is_running) return;
  // A runner that has ended a later job has left this one, which GitHub will fail in time.
  if (const Runner* runner = fleet.runner_of(job); runner && runner->last_job_end <= *job.started + 2s) {
    const Job*& latest = running[runner];
    if (!latest || latest->started < job.started) latest = &job;
  }
}

void add_runners(Survey& survey, const JobsByRunner& running) {
  for (const auto& [_, list] : survey.fleet.lists) {
    for (const auto& [name, runner] : list.runners) {
      if (runner.seems_gone()) continue;
      const auto found = running.find(&runner);
      const Job* job = found == running.end() ? nullptr : found->second;
      survey.pools[{list.scope, runner.pool}].runners.push_back({&list, &runner, job, state_of(runner, job)});
    }
  }
}

}  // namespace

std::string_view name_of(RunnerState state) {
  constexpr std::array names{"idle", "busy", "offline", "unknown"};
  return names.at(static_cast<std::size_t>(state));
}

std::size_t PoolView::count(RunnerState state) const {
  return static_cast<std::size_t>(std::ranges::count(runners, state, &RunnerView::state));
}

Survey::Survey(const Fleet& whole_fleet, Time moment)
    : fleet(whole_fleet), now(moment), sources(fleet::sources(fleet, now)) {
  for (const auto& [key, pool] : fleet.pools) pools[key].pool = &pool;

  JobsByRunner running;
  for (const auto& [_, run] : fleet.runs) {
    for (const auto& [id, job] : run.jobs) {
      if (waits_for_runner(run, job, now)) queues[{fleet.repos.at(run.repo).scope, runs_on(job)}].jobs.push_back(&job);
      if (job.status == JobStatus::queued && !job.hosted && is_ghost(run, job, now))
        ++ghosts[fleet.repos.at(run.repo).scope];
      if (job.started && !job.hosted && !job.copy) add_started_job(*this, run, job, running);
    }
  }
  for (auto& [_, queue] : queues) {
    std::ranges::stable_sort(queue.jobs, std::greater{}, &Job::confirmed_wait);
    queue.pool = queue.jobs.front()->pool.name;
  }
  add_runners(*this, running);
}

bool Survey::can_see(const std::string& scope) const {
  return std::ranges::all_of(sources, [&](const Source& source) {
    return source.scope != scope || !source.essential() || (source.health.up() && source.held_since == never);
  });
}

bool Survey::sees_runners(const std::string& scope) const {
  return std::ranges::all_of(fleet.lists, [&](const auto& entry) {
    const RunnerList& list = entry.second;
    const bool matters =
        !list.runners.empty() || (list.owner == scope && !(list.health.failure && !list.health.last_success));
    return list.scope != scope || !matters || is_fresh(fleet, list, now);
  });
}

bool Survey::sees_every_job(const std::string& scope) const {
  return std::ranges::any_of(sources, [&](const Source& source) {
    return source.scope == scope && source.kind == Source::Kind::jobs && source.health.up() && source.read_once &&
           !fleet.scopes.at(scope).leaves_out_repos && source.unread.empty() && source.late_by < fleet.policy.interval;
  });
}

bool Survey::sees_jobs(const std::string& scope) const {
  const auto is_read = [&](const auto& each) {
    return each.second.run_lists.up() && !reads_have_stopped(fleet, each.first, now);
  };
  if (!is_enterprise(scope)) {
    return std::ranges::any_of(fleet.scopes,
                               [&](const auto& each) { return serves(scope, each.first) && is_read(each); });
  }
  return !reads_have_stopped(fleet, scope, now) &&
         std::ranges::none_of(fleet.scopes, [](const auto& each) { return each.second.run_lists.failure.has_value(); });
}

bool Survey::sees_outcomes(const std::string& scope, const std::vector<std::string>& repos) const {
  const auto is_concerned = [&](const Repo& repo) { return holds(repos, repo.name); };
  const auto is_unread = [&](const auto& entry) {
    return fails_for_now(entry.second.health) && is_concerned(entry.second);
  };
  const auto hides = [&](const auto& entry) {
    const Repo& repo = fleet.repos.at(entry.second.repo);
    return serves(scope, repo.scope) && hides_an_outcome(fleet, entry.second, is_concerned(repo), now);
  };
  return sees_jobs(scope) && std::ranges::none_of(fleet.repos, is_unread) && std::ranges::none_of(fleet.runs, hides);
}

}  // namespace runnerwatch::fleet
