#include "accuracy/workload.h"

#include <array>
#include <cmath>

#include <fmt/format.h>

#include "base/collections.h"
#include "base/text.h"

namespace runnerwatch::accuracy {
namespace {

constexpr std::array job_names{"lint", "unit", "build", "package", "integration", "docs"};
constexpr std::array busy_repos{"app", "app", "api", "web"};
constexpr Duration mean_job = 330s;
constexpr double mean_jobs_in_a_run = 3;

// From a fifth at 03:00 to all of it at 15:00.
double time_of_day_share(Time now) { return 0.6 - 0.4 * std::cos((unix_seconds(now) / 3600 - 3) * M_PI / 12); }

}  // namespace

bool is_drained(const sim::World& world, const sim::Runner& runner) {
  return world.groups.at(runner.group).name == "out-of-service";
}

void Workload::step() {
  const Time now = stage_.world.now;
  std::vector<sim::Job*> due;
  for (auto& [_, work] : running_) {
    if (!work.job->runner->online || hung.contains(work.job)) continue;
    if (now >= work.step_ends) {
      work.job->step_started = now;
      work.step_ends = now + next_step(*work.job);
    }
    if (now >= work.ends) due.push_back(work.job);
  }
  for (sim::Job* job : due) conclude(*job);
  std::multimap<Time, Pool*> by_oldest_job;
  for (Pool& pool : stage_.pools) {
    arrive(pool);
    by_oldest_job.emplace(pool.waiting.empty() ? never : pool.waiting.front()->created, &pool);
  }
  for (const auto& [_, pool] : by_oldest_job) dispatch(*pool);
}

// GitHub shows only when a step begins, and a long job is often one long step.
Duration Workload::next_step(const sim::Job& job) {
  if (!stage_.rough) return 1min;
  return lengths.contains(job.id) ? 1h : stage_.scaled_between(10s, 10min);
}

void Workload::arrive(Pool& pool) {
  const double runs =
      pool.load * time_of_day_share(stage_.world.now) * to_seconds(tick) / to_seconds(mean_job) / mean_jobs_in_a_run;
  if (!stage_.chance(runs)) return;
  sim::Run& run = push(pool, stage_.number(1, 5), stage_.one_of(busy_repos));
  if (stage_.rough && stage_.chance(0.05)) {
    run.jobs.front()->name = "soak on " + pool.key;
    lengths[run.jobs.front()->id] = stage_.between(15min, 40min);
  }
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
  const auto number = std::ssize(stage_.world.runs);
  sim::Run& run =
      has_pull_requests && number % 4 != 0 ? stage_.world.add_pull_run(number, repo) : stage_.world.add_run(repo);
  const int first = stage_.number(0, job_names.size() - 1);
  for (int n = 0; n < jobs; ++n) {
    sim::Job& job = stage_.world.queue(run, for_run(pool.asked, run));
    job.name = fmt::format("{} on {}", job_names.at((first + n) % job_names.size()), pool.key);
    enqueue(pool, job);
  }
  return run;
}

void Workload::enqueue(Pool& pool, sim::Job& job) {
  job.start_unstamped = stage_.chance(0.05);
  pool.waiting.push_back(&job);
}

void Workload::dispatch(Pool& pool) {
  if (!pool.dead_end.empty()) return;
  // What halts an autoscaled pool is its autoscaler, and what halts another is GitHub.
  if (pool.autoscaled() || pool.halt == Pool::Halt::none) dispatch_to_static(pool);
  if (!pool.is_sound()) {
    for (sim::Runner* spare : std::exchange(pool.spares, {})) spare->online = false;
  }
  if (!pool.autoscaled() || pool.halt == Pool::Halt::stopped || pool.waiting.empty()) return;
  const auto is_its_pod = [&](const auto& entry) { return entry.second == &pool; };
  std::size_t pods = running_in(pool).size() + std::ranges::count_if(has_pod_, is_its_pod);
  for (sim::Job* job : pool.waiting) {
    if (pods >= pool.most_pods || !has_pod_.emplace(job->id, &pool).second) continue;
    start_pod(pool, *job);
    ++pods;
  }
}

void Workload::dispatch_to_static(Pool& pool) {
  std::vector<sim::Runner*> free = pool.servers();
  std::erase_if(free, [&](const sim::Runner* runner) {
    return !runner->online || runner->busy || stage_.reserved.contains(runner) || stage_.resting.contains(runner) ||
           is_drained(stage_.world, *runner);
  });
  while (!pool.waiting.empty() && !free.empty()) {
    if (black_hole && is_drained(stage_.world, *black_hole) && holds(pool.machines, black_hole)) {
      ++saved_jobs;
      if (++swallowed == appetite) black_hole = nullptr;
    }
    sim::Runner* runner = holds(free, black_hole) ? black_hole : stage_.one_of(free);
    std::erase(free, runner);
    // Not quite first come, first served.
    begin(pool, *(stage_.chance(0.8) ? pool.waiting.front() : stage_.one_of(pool.waiting)), *runner);
  }
}

void Workload::start_pod(Pool& pool, sim::Job& job) {
  sim::World& world = stage_.world;
  sim::Runner& pod = pool.scaler == Pool::Scaler::scale_set ? world.add_pod(pool.name)
                                                            : world.add_machine(for_run(pool.offered, *job.run));
  pod.online = false;
  // It is listed from the runner's first contact, which a refused one does make.
  pod.version = pool.halt == Pool::Halt::refused ? pool.pod_version : "";
  const bool is_doomed = pool.halt != Pool::Halt::none;
  const Duration boot = stage_.between(20s, is_doomed || stage_.chance(0.02) ? 6min : 90s);
  stage_.after(boot, [this, &pool, &job, &pod, is_doomed] {
    has_pod_.erase(job.id);
    // GitHub gives it any job with its labels, not only the one that it was started for.
    const auto other = std::ranges::find(pool.waiting, job.labels, &sim::Job::labels);
    if (is_doomed || other == pool.waiting.end()) return stage_.world.remove(pod);
    pod.online = true;
    pod.version = pool.pod_version;
    begin(pool, job.status == "queued" ? job : **other, pod);
    if (!stage_.chance(pool.loss_rate)) return;
    stage_.after(stage_.between(10s, 90s), [this, &pod] {
      if (job_on(pod) && pod.online) kill(pod);
    });
  });
}

void Workload::begin(Pool& pool, sim::Job& job, sim::Runner& runner) {
  std::erase(pool.waiting, &job);
  stage_.world.start(job, runner);
  if (stage_.watched_since == never)
    pool.longest_past_wait = std::max(pool.longest_past_wait, stage_.world.now - job.created);
  const Duration* special = find_in(lengths, job.id);
  const Duration length = special ? *special : stage_.between(2min, 9min);
  running_[job.id] = {&job, &pool, stage_.world.now + (&runner == black_hole ? 20s : length),
                      stage_.world.now + next_step(job)};
}

void Workload::conclude(sim::Job& job) {
  const bool swallows = job.runner == black_hole;
  if (swallows && ++swallowed == appetite) black_hole = nullptr;
  const std::string& repo = job.run->repo->name;
  const bool is_all_broken = broken_repos.size() > 1;
  if (is_all_broken) spoilt_runs[running_.at(job.id).pool->name].insert(job.run->id);
  if (swallows || is_all_broken) spoilt_jobs.insert(job.id);
  if (swallows || broken_repos.contains(repo) || bad_changes_.contains(job.run->id) || stage_.chance(0.04)) {
    // 24 of 32 real logs show the change's own error. The fleet's faults show only the exit code, which is the hardest.
    const sim::Id mistake = broken_repos.contains(repo) ? breakages : job.run->id;
    if (!swallows && !is_all_broken && stable_hash(std::to_string(mistake)) % 4 != 0)
      job.output = {fmt::format("FAILED tests/test_{}.py::test_it - AssertionError", repo)};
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
  if (const auto work = running_.extract(job.id)) work.mapped().pool->job_ends.push_back(stage_.world.now);
  if (const auto pool = killed_.extract(&job)) pool.mapped()->job_ends.push_back(stage_.world.now);
  // A runner that has come back may have another job by now.
  const bool has_another = job.runner && job_on(*job.runner);
  stage_.world.finish(job, conclusion, std::move(annotations));
  if (!job.runner) return;
  job.runner->busy = has_another;
  job.runner->listed_online.reset();
  job.runner->listed_busy.reset();
  // As in a real fleet's recording.
  if (job.runner->ephemeral || !stage_.chance(0.02)) return;
  stage_.resting.insert(job.runner);
  stage_.after(stage_.between(50s, 55s), [this, runner = job.runner] { stage_.resting.erase(runner); });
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
  Pool* pool = killed_[job] = running_.extract(job->id).mapped().pool;
  pool->lost.push_back(job);
  if (runner.ephemeral && stage_.chance(0.3)) return end(*job, "failure", "runner_shutdown", {sim::said::shutdown});
  if (runner.ephemeral && stage_.chance(0.5))
    stage_.after(stage_.between(0s, 3min), [this, &runner] { stage_.world.remove(runner); });
  stage_.after(stage_.between(9min, 10min),
               [this, job] { end(*job, "failure", "lost_communication", {sim::said::lost}); });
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
