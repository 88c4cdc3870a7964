#include "scale/bad_days.h"

#include <deque>

#include <fmt/format.h>

#include "scale/busy_fleet.h"

namespace runnerwatch::scale {
namespace {

constexpr Duration step = 2s;

// Calls `change` with the time that has been played.
void play_for(test::Scenario& scenario, Duration length, const std::function<void(Duration)>& change) {
  for (Duration played{}; played < length; played += step) {
    change(played);
    scenario.run_for(step);
  }
}

// Hands waiting jobs to runners, oldest first, and ends each after the same time.
class Dispatch {
 public:
  Dispatch(sim::World& world, Duration job_length) : world_(world), job_length_(job_length) {}

  // `runner_for` gives null if none is free.
  void work(std::size_t most_starts, const std::function<sim::Runner*(const sim::Job&)>& runner_for) {
    for (; !running_.empty() && *running_.front()->started + job_length_ <= world_.now; running_.pop_front())
      world_.finish(*running_.front());
    for (auto job = waiting.begin(); job != waiting.end() && most_starts > 0; --most_starts) {
      sim::Runner* runner = runner_for(**job);
      if (runner) running_.push_back(&world_.start(**job, *runner));
      job = runner ? waiting.erase(job) : std::next(job);
    }
  }

  std::deque<sim::Job*> waiting;

 private:
  sim::World& world_;
  Duration job_length_;
  std::deque<sim::Job*> running_;
};

sim::Runner* idle_runner_with(sim::World& world, const std::string& label) {
  for (const auto& [_, runner] : world.runners) {
    if (!runner->busy && std::ranges::count(runner->labels, label) > 0) return runner;
  }
  return nullptr;
}

}  // namespace

Time play_githubs_outage(test::Scenario& scenario) {
  constexpr int pools = 12;
  sim::World& world = scenario.world;
  for (int n = 0; n < 3 * pools; ++n) {
    world.add_runner(fmt::format("metal-{}", n), {"self-hosted", fmt::format("team-{}", n % pools)});
    world.repo(fmt::format("repo-{}", n % pools));
  }
  Dispatch dispatch(world, 3min);
  const auto runner_for = [&](const sim::Job& job) {
    return job.labels.size() == 1 ? &world.hosted_runner() : idle_runner_with(world, job.labels.back());
  };
  int pushes = 0;
  const auto push = [&](Duration played) {
    if (played % 40s != 0s) return;
    const int team = pushes++ * 5 % pools;
    sim::Run& run = world.add_run(fmt::format("repo-{}", team));
    dispatch.waiting.push_back(&world.queue(run, {"self-hosted", fmt::format("team-{}", team)}));
    if (pushes % 3 == 0) dispatch.waiting.push_back(&world.queue(run, {"ubuntu-latest"}));
  };
  const auto as_usual = [&](Duration played) {
    push(played);
    dispatch.work(dispatch.waiting.size(), runner_for);
  };
  play_for(scenario, 20min, as_usual);
  const Time began = world.now;
  play_for(scenario, 2h, [&](Duration played) {
    push(played);
    dispatch.work(0, runner_for);
  });
  play_for(scenario, 1h, as_usual);
  return began;
}

Time play_the_worst_day(test::Scenario& scenario, Duration after_the_repair) {
  sim::World& world = scenario.world;
  BusyFleet fleet(world, large, 1);
  play_for(scenario, 15min, [&](Duration) { fleet.tick(); });
  const Time began = world.now;
  for (const auto& [_, runner] : world.runners) runner->online = false;
  std::vector<sim::Job*> lost;
  Dispatch dispatch(world, 2min);
  for (auto& [_, job] : world.jobs) {
    if (job.status == "in_progress") lost.push_back(&job);
    if (job.status == "queued") dispatch.waiting.push_back(&job);
  }
  sim::Job* typo = nullptr;
  play_for(scenario, 1h, [&](Duration played) {
    for (; played >= 10min && !lost.empty(); lost.pop_back()) world.finish(*lost.back(), "failure", {sim::said::lost});
    if (played == 30min) typo = &world.queue(world.add_run("repo-700"), {"gpuu"});
    if (played >= 30min) return;
    const auto number = played / step;
    sim::Run& run = world.add_run(fmt::format("repo-{}", number * 7 % 300));
    const sim::Labels labels =
        number % 10 == 0 ? sim::linux_labels : sim::Labels{fmt::format("linux-cpu{}", 2 << number / 10 % 5)};
    for (int n = 0; n < 10; ++n) dispatch.waiting.push_back(&world.queue(run, labels));
  });
  for (const auto& [_, runner] : world.runners) runner->online = true;
  world.on_rerun = [&](const sim::Job&, sim::Job& again) { dispatch.waiting.push_back(&again); };
  play_for(scenario, after_the_repair, [&](Duration played) {
    if (played == 30min) world.finish(*typo, "cancelled");
    dispatch.work(30, [&](const sim::Job& job) {
      return job.labels == sim::linux_labels ? idle_runner_with(world, "Linux") : &world.add_pod(job.labels.front());
    });
  });
  return began;
}

Time play_pools_falling_in_turn(test::Scenario& scenario) {
  constexpr std::size_t pools = 300;
  sim::World& world = scenario.world;
  std::vector<std::vector<sim::Runner*>> runners(pools);
  for (std::size_t n = 0; n < 3 * pools; ++n) {
    runners[n / 3].push_back(
        &world.add_runner(fmt::format("team{}-{}", n / 3, n % 3), {"self-hosted", fmt::format("team-{}", n / 3)}));
    world.repo(fmt::format("repo-{}", n % 50));
  }
  scenario.run_for(3min);
  const Time began = world.now;
  std::vector<sim::Job*> jobs;
  play_for(scenario, 30min, [&](Duration) {
    const std::size_t pool = jobs.size();
    if (pool == pools) return;
    for (sim::Runner* runner : runners[pool]) runner->online = false;
    jobs.push_back(&world.queue(world.add_run(fmt::format("repo-{}", pool % 50)), runners[pool].front()->labels));
  });
  play_for(scenario, 35min, [&](Duration played) {
    const auto pool = static_cast<std::size_t>(played / (2 * step));
    if (pool >= pools || jobs[pool]->started) return;
    for (sim::Runner* runner : runners[pool]) runner->online = true;
    world.finish(world.start(*jobs[pool], *runners[pool].front()));
  });
  return began;
}

}  // namespace runnerwatch::scale
