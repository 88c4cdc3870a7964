#include "accuracy/workload.h"

#include <array>
#include <cmath>

#include <fmt/format.h>

#include "base/collections.h"

namespace runnerwatch::accuracy {
namespace {

constexpr std::array job_names{"lint", "unit", "build", "package", "integration", "docs"};
constexpr std::array busy_repos{"app", "app", "api", "web"};
constexpr Duration mean_job = 330s;
constexpr double mean_jobs_in_a_run = 3;

// From a fifth at 03:00 to all of it at 15:00.
double time_of_day_share(Time now) { return 0.6 - 0.4 * std::cos((unix_seconds(now) / 3600 - 3) * M_PI / 12); }

}  // namespace

void Workload::step() {
  const Time now = stage_.world.now;
  std::vector<sim::Job*> due;
  for (auto& [_, work] : running_) {
    if (!work.job->runner->online || hung.contains(work.job)) continue;
    if (now - *work.job->step_started >= 1min) work.job->step_started = now;
    if (now >= work.ends) due.push_back(work.job);
  }
  for (sim::Job* job : due) conclude(*job);
  for (Pool& pool : stage_.pools) {
    arrive(pool);
    note_starvation(pool);
    dispatch(pool);
  }
}

void Workload::arrive(Pool& pool) {
  const double runs =
      pool.load * time_of_day_share(stage_.world.now) * to_seconds(tick) / to_seconds(mean_job) / mean_jobs_in_a_run;
  if (!stage_.chance(runs)) return;
  sim::Run& run = push(pool, stage_.number(1, 5), stage_.one_of(busy_repos));
  if (stage_.chance(0.04)) bad_changes_.insert(run.id);
  if (!stage_.chance(0.05)) return;
  stage_.after(stage_.between(30s, 4min), [this, &run] {
    for (sim::Job* job : run.jobs) {
      const bool goes_on = job->status == "in_progress" && job->runner->online && !hung.contains(job);
      if (goes_on) end(*job, "cancelled", "superseded", {sim::said::superseded});
    }
  });
}

sim::Run& Workload::push(Pool& pool, int jobs, const std::string& repo) {
  sim::Run& run = stage_.world.add_run(repo);
  const int first = stage_.number(0, job_names.size() - 1);
  for (int n = 0; n < jobs; ++n) {
    sim::Job& job = stage_.world.queue(run, pool.asked);
    job.name = fmt::format("{} on {}", job_names.at((first + n) % job_names.size()), pool.name);
    enqueue(pool, job);
  }
  return run;
}

void Workload::enqueue(Pool& pool, sim::Job& job) {
  job.start_unstamped = stage_.chance(0.05);
  pool.waiting.push_back(&job);
}

void Workload::dispatch(Pool& pool) {
  if (pool.halted) return;
  if (pool.autoscaled) {
    for (sim::Job* job : pool.waiting) {
      if (has_pod_.insert(job->id).second) start_pod(pool, *job);
    }
    return;
  }
  std::vector<sim::Runner*> free;
  std::ranges::copy_if(pool.machines, std::back_inserter(free), [&](const sim::Runner* runner) {
    return runner->online && !runner->busy && !stage_.reserved.contains(runner);
  });
  while (!pool.waiting.empty() && !free.empty()) {
    sim::Runner* runner = holds(free, black_hole) ? black_hole : stage_.one_of(free);
    std::erase(free, runner);
    // Not quite first come, first served.
    begin(pool, *(stage_.chance(0.8) ? pool.waiting.front() : stage_.one_of(pool.waiting)), *runner);
  }
}

void Workload::start_pod(Pool& pool, sim::Job& job) {
  sim::World& world = stage_.world;
  sim::Runner& pod =
      pool.scale_set ? world.add_pod(pool.name) : world.add_runner(fmt::format("i-{:x}", job.id), pool.asked);
  pod.ephemeral = true;
  pod.online = false;
  pod.version = pool.pod_version;
  stage_.after(stage_.between(20s, stage_.chance(0.02) ? 6min : 90s), [this, &pool, &job, &pod] {
    has_pod_.erase(job.id);
    if (job.status != "queued") return stage_.world.remove(pod);
    pod.online = true;
    begin(pool, job, pod);
    if (!stage_.chance(pool.loss_rate)) return;
    stage_.after(stage_.between(10s, 90s), [this, &pod] {
      if (job_on(pod) && pod.online) kill(pod);
    });
  });
}

void Workload::begin(Pool& pool, sim::Job& job, sim::Runner& runner) {
  std::erase(pool.waiting, &job);
  stage_.world.start(job, runner);
  const Duration* special = find_in(lengths, job.id);
  const Duration length = special ? *special : stage_.between(2min, 9min);
  running_[job.id] = {&job, &pool, stage_.world.now + (&runner == black_hole ? 20s : length)};
}

void Workload::conclude(sim::Job& job) {
  const bool swallows = job.runner == black_hole;
  swallowed += swallows ? 1 : 0;
  if (swallows || main_is_broken || bad_changes_.contains(job.run->id) || stage_.chance(0.04)) {
    end(job, "failure", "job_failed", {sim::said::exit_1});
  } else if (stage_.chance(0.003)) {
    end(job, "failure", "killed", {"Process completed with exit code 137."});
  } else if (stage_.chance(0.003)) {
    end(job, "cancelled", "timed_out", {"The job has exceeded the maximum execution time of 9m0s"});
  } else {
    end(job, "success", "");
  }
}

void Workload::end(sim::Job& job, const std::string& conclusion, const std::string& cause,
                   std::vector<std::string> annotations) {
  if (!cause.empty()) stage_.job_causes[job.id] = cause;
  running_.erase(job.id);
  // A runner that has come back may have another job by now.
  const bool has_another = job.runner && job_on(*job.runner);
  stage_.world.finish(job, conclusion, std::move(annotations));
  if (!job.runner) return;
  job.runner->busy = has_another;
  job.runner->listed_online.reset();
  job.runner->listed_busy.reset();
}

void Workload::cancel_waiting(Pool& pool) {
  for (sim::Job* job : std::exchange(pool.waiting, {})) end(*job, "cancelled", "cancelled");
}

void Workload::kill(sim::Runner& runner) {
  sim::Job* job = job_on(runner);
  runner.online = false;
  runner.listed_online.reset();
  runner.listed_busy.reset();
  if (!job) return;
  running_.erase(job->id);
  if (runner.ephemeral && stage_.chance(0.3)) return end(*job, "failure", "runner_shutdown", {sim::said::shutdown});
  if (runner.ephemeral && stage_.chance(0.5))
    stage_.after(stage_.between(10s, 3min), [this, &runner] { stage_.world.remove(runner); });
  stage_.after(stage_.between(9min, 10min),
               [this, job] { end(*job, "failure", "lost_communication", {sim::said::lost}); });
}

// Whatever the reason, a job that waits ten minutes is starved.
void Workload::note_starvation(Pool& pool) {
  const Time now = stage_.world.now;
  Fault*& fault = starvation_[&pool];
  Time oldest = now;
  bool was_held = false;
  for (const sim::Job* job : pool.waiting) {
    if (job->released.value_or(job->created) >= oldest) continue;
    oldest = job->released.value_or(job->created);
    was_held = job->released.has_value();
  }
  if (now - oldest >= 10min && !fault) {
    fault = &stage_.faults.emplace_back(
        Fault{"queue_starved", pool.queue, pool.why_waiting, pool.why_waiting, oldest + 10min, oldest + 11min});
    // An autoscaler that has stopped can still have a last pod at work.
    if (pool.autoscaled && !running_in(pool).empty()) fault->cause = "all_busy";
    // Such a job is timed from when it is first seen queued, which can be two minutes later.
    if (was_held) fault->due += 2min;
  } else if (now - oldest < 10min && fault) {
    fault->outlasts = now > fault->due && fault->outlasts;
    fault->until = now + 1min;
    fault = nullptr;
  }
  // While GitHub is down nothing can be promised.
  if (fault && stage_.outage) fault->outlasts = false;
}

std::vector<sim::Job*> Workload::running_in(const Pool& pool) const {
  std::vector<sim::Job*> jobs;
  for (const auto& [_, work] : running_) {
    if (work.pool == &pool) jobs.push_back(work.job);
  }
  return jobs;
}

sim::Job* Workload::job_on(const sim::Runner& runner) const {
  const auto found = std::ranges::find(running_, &runner, [](const auto& entry) { return entry.second.job->runner; });
  return found == running_.end() ? nullptr : found->second.job;
}

}  // namespace runnerwatch::accuracy
