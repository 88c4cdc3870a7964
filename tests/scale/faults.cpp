#include "scale/faults.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

namespace runnerwatch::scale {
namespace {

constexpr Duration queue_bound = 10min + 2 * 30s;
constexpr Duration heartbeat_bound = 5min + 3 * 30s;
constexpr Duration mid_job_bound = 2min + 3 * 30s;

struct Stage {
  int number;
  sim::World& world;
  BusyFleet& fleet;

  Fault starve(const char* name, sim::Run& run) const {
    sim::Job& job = world.queue(run, {fmt::format("wanted-{}", number)});
    return {name, "queue_starved", job.labels.front(), queue_bound,
            [&stage = world, &job] { stage.finish(job, "cancelled"); }};
  }

  // A tenth of one scale set's jobs. The sets take turns, since a loss counts for 30 minutes.
  std::vector<sim::Job*> take_pods() const {
    const sim::Labels set{fmt::format("linux-cpu{}", 2 << number % 5)};
    const auto in_set = [&](const auto& entry) {
      return entry.second->labels == set || entry.second->name.starts_with(set.front() + "-");
    };
    std::vector<sim::Job*> jobs(std::ranges::count_if(world.runners, in_set) / 10 + 1);
    for (sim::Job*& job : jobs) job = fleet.take_over([&](const sim::Job& each) { return each.labels == set; });
    std::erase(jobs, nullptr);
    return jobs;
  }
};

Fault in_an_idle_repository(const Stage& stage) {
  return stage.starve("a job waits in a long-idle repository", stage.world.add_run(stage.fleet.idle_repo()));
}

Fault in_a_busy_repository(const Stage& stage) {
  return stage.starve("a job waits in a busy repository", stage.world.add_run(stage.fleet.busy_repo()));
}

Fault in_a_running_run(const Stage& stage) {
  sim::Job& before = *stage.fleet.take_over([](const sim::Job&) { return true; });
  Fault fault = stage.starve("a later job of a running run waits", *before.run);
  stage.world.finish(before);
  return fault;
}

Fault in_a_buried_rerun(const Stage& stage) {
  const auto& runs = stage.world.repo(stage.fleet.busy_repo()).runs;
  const auto finished = std::ranges::find(runs, "completed", &sim::Run::status);
  if (finished == runs.end()) return in_a_busy_repository(stage);
  stage.world.rerun(**finished);
  return stage.starve("a job waits in the re-run of an old run", **finished);
}

Fault idle_runner_dies(const Stage& stage) {
  sim::Runner& runner = stage.fleet.idle_static_runner();
  runner.online = false;
  return {"an idle machine dies", "heartbeat_lost", runner.name, heartbeat_bound, [&runner] { runner.online = true; }};
}

sim::Job& job_on_metal(const Stage& stage) {
  return *stage.fleet.take_over([](const sim::Job& job) { return !job.runner->ephemeral; });
}

Fault busy_runner_dies(const Stage& stage) {
  sim::Job& job = job_on_metal(stage);
  job.runner->online = false;
  return {"a machine dies in mid-job", "heartbeat_lost", job.runner->name, mid_job_bound, [&world = stage.world, &job] {
            world.finish(job, "failure", {sim::said::lost});
            job.runner->online = true;
          }};
}

Fault runner_is_shut_down(const Stage& stage) {
  const sim::Job& job = stage.world.finish(job_on_metal(stage), "failure", {sim::said::shutdown});
  return {"a machine restarts in mid-job, never listed offline", "heartbeat_lost", job.runner->name, heartbeat_bound,
          [] {}};
}

Fault pods_die(const Stage& stage) {
  const auto jobs = stage.take_pods();
  if (jobs.empty()) return idle_runner_dies(stage);
  for (sim::Job* job : jobs) job->runner->online = false;
  return {"a tenth of a scale set goes offline", "heartbeat_lost", jobs.front()->labels.front(), mid_job_bound,
          [&world = stage.world, jobs] {
            for (sim::Job* job : jobs) world.finish(*job, "failure", {sim::said::lost});
          }};
}

Fault pods_are_evicted(const Stage& stage) {
  const auto jobs = stage.take_pods();
  if (jobs.empty()) return idle_runner_dies(stage);
  for (sim::Job* job : jobs) stage.world.finish(*job, "failure", {sim::said::shutdown});
  return {"a tenth of a scale set is evicted, never listed offline", "heartbeat_lost", jobs.front()->labels.front(),
          heartbeat_bound, [] {}};
}

}  // namespace

Fault inject(int number, sim::World& world, BusyFleet& fleet) {
  constexpr std::array<Fault (*)(const Stage&), sorts_of_fault> sorts{
      in_an_idle_repository, idle_runner_dies,    in_a_busy_repository, busy_runner_dies, in_a_running_run, pods_die,
      in_a_buried_rerun,     runner_is_shut_down, pods_are_evicted};
  return sorts.at(number % sorts_of_fault)({number, world, fleet});
}

Fault kill_a_machine(int number, sim::World& world, BusyFleet& fleet) {
  Fault fault = (number % 2 == 0 ? idle_runner_dies : busy_runner_dies)({number, world, fleet});
  fault.bound = heartbeat_bound;
  return fault;
}

}  // namespace runnerwatch::scale
