#include "accuracy/noise.h"

#include "accuracy/truth.h"
#include "base/collections.h"

namespace runnerwatch::accuracy {

Noise::Noise(Stage& stage, Workload& workload) : stage_(stage), workload_(workload) {
  stage_.world.skips = [this](sim::Id) { return stage_.reply_chance(0.002); };
  stage_.github.fault = [this](const sim::Target& target) { return disturb(target); };
  stage_.world.larger_runners["acme"] = {"big-32core"};
  for (const char* machine : {"big-32core_85d6f8310731", "big-32core_0c41f2e9ab07"})
    stage_.world.add_runner(machine, {}).online = false;
  stage_.world.add_run("web", 25 * one_day);
  stage_.world.queue(stage_.pools.front().asked, 40 * one_day);
}

std::optional<http::Response> Noise::disturb(const sim::Target& target) {
  const std::string* page_size = find_in(target.query, "per_page");
  const bool too_large = target.path.ends_with("7/jobs") && page_size && *page_size == "100";
  if (stage_.outage || too_large || stage_.reply_chance(0.003))
    return http::Response{502, {}, "<html>Bad gateway</html>"};
  return std::nullopt;
}

void Noise::step() {
  Pool& pool = stage_.one_of(stage_.pools);
  if (pool.load == 0) return;
  if (stage_.once_in(4min)) lie_about_a_runner(pool);
  if (stage_.once_in(15min) && !pool.machines.empty()) blip(pool);
  if (stage_.once_in(30min) && pool.scaler == Pool::Scaler::machines) scale_down(pool);
  if (stage_.once_in(2h)) add_ghost(pool);
  if (stage_.once_in(20min)) add_other_wait(pool);
  if (stage_.once_in(30min)) rerun(pool);
  if (stage_.once_in(8h) && !workload_.black_hole && workload_.broken_repos.empty()) break_builds();
}

// One repository's main branch is no fault of the fleet's. What fails every job looks like one, and may be reported.
void Noise::break_builds() {
  const Duration length = stage_.between(20min, 1h);
  stage_.after(length, [this] { workload_.broken_repos.clear(); });
  ++workload_.breakages;
  workload_.spoilt_runs.clear();
  workload_.broken_repos = {"app"};
  if (stage_.chance(0.5)) return;
  workload_.broken_repos = {"app", "api", "web"};
  const Time now = stage_.world.now;
  for (const Pool& pool : stage_.pools) {
    if (pool.load == 0) continue;
    stage_.faults.push_back({.kind = "pool_failing",
                             .pool = pool.name,
                             .story = "every job of a pool fails",
                             .began = now,
                             .earliest = now,
                             .until = now + length + traces_last,
                             .outlasts = false,
                             .length = length});
    stage_.after(length, [this, &pool, &fault = stage_.faults.back()] {
      fault.failed_runs = static_cast<int>(workload_.spoilt_runs[pool.name].size());
    });
  }
}

void Noise::lie_about_a_runner(const Pool& pool) {
  auto jobs = workload_.running_in(pool);
  if (jobs.empty()) return;
  const sim::Job* job = stage_.one_of(jobs);
  sim::Runner& runner = *job->runner;
  if (workload_.hung.contains(job)) return;
  // With silent steps, nothing tells a runner that stays listed as offline from a dead one. Reports of it are rare.
  const int lie = stage_.number(0, stage_.rough && !stage_.chance(0.03) ? 1 : 2);
  // Each lasts until the job ends, but for the one that lasts a single reading.
  (lie == 0 ? runner.listed_busy : runner.listed_online) = false;
  if (lie == 1) stage_.after(30s, [&runner] { runner.listed_online.reset(); });
}

// A network hiccup, or maintenance with up to three reboots.
void Noise::blip(Pool& pool) {
  sim::Runner* runner = stage_.one_of(pool.machines);
  const bool whole = std::ranges::all_of(
      pool.machines, [&](const sim::Runner* each) { return each->online && !stage_.reserved.contains(each); });
  if (!whole || !pool.is_sound() || runner->busy || stage_.world.now - last_blip_[runner] < 90min) return;
  last_blip_[runner] = stage_.world.now;
  stage_.reserved.insert(runner);
  Duration at{};
  for (int drops = stage_.chance(0.8) ? 1 : stage_.number(2, 3); drops > 0; --drops) {
    stage_.after(at, [runner] { runner->online = false; });
    at += stage_.between(10s, stage_.rough ? 8min : 4min);
    stage_.after(at, [runner] { runner->online = true; });
    at += stage_.between(90s, 3min);
  }
  stage_.after(at, [this, runner] { stage_.reserved.erase(runner); });
}

// A warm spare that was never needed is stopped, and stays listed for a while.
void Noise::scale_down(Pool& pool) {
  // On a calm day it waits, as the faults do, for the first hour, in which the autoscaler shows itself.
  const bool is_too_soon = !stage_.rough && stage_.world.now < stage_.watched_since + 1h;
  if (!pool.is_sound() || pool.asked == pool.offered || is_too_soon) return;
  sim::Runner& spare = *pool.spares.emplace_back(&stage_.world.add_machine(pool.offered));
  const Duration warm = stage_.between(2min, 10min);
  stage_.after(warm, [&spare] { spare.online = false; });
  stage_.after(warm + stage_.between(1min, 1h), [&world = stage_.world, &spare] { world.remove(spare); });
}

void Noise::add_ghost(Pool& pool) {
  sim::World& world = stage_.world;
  sim::Run& run = world.add_run("api");
  switch (stage_.number(0, 2)) {
    case 0: break;  // Queued, with no jobs.
    case 1:
      world.finish(world.start(world.queue(run, {"ubuntu-latest"}), world.hosted_runner()));
      run.forced_status = "in_progress";
      break;
    default:
      world.queue(run, for_run(pool.asked, run));
      stage_.after(stage_.between(0s, 5min), [&world, &run] {
        run.forced_status = "completed";
        run.updated = world.now;
      });
  }
}

void Noise::add_other_wait(Pool& pool) {
  sim::World& world = stage_.world;
  const int sort = stage_.number(0, 4);
  const std::array<sim::Labels, 3> not_ours{{{"ubuntu-latest"}, {"big-32core"}, {"vendor-4vcpu"}}};
  sim::Run& run = world.add_run("web");
  sim::Job& job = world.queue(run, sort < 3 ? not_ours.at(sort) : for_run(pool.asked, run));
  if (sort >= 3) job.status = sort == 3 ? "waiting" : "pending";
  stage_.after(stage_.between(5min, 2h), [this, &world, &job, &pool, sort] {
    if (sort < 3) {
      world.finish(world.start(job, world.hosted_runner()));
    } else if (!pool.is_sound() || !pool.waiting.empty() || stage_.outage) {
      workload_.end(job, "skipped", "");
    } else {
      job.status = "queued";
      job.released = world.now;
      job.run->updated = world.now;
      workload_.enqueue(pool, job);
    }
  });
}

// Of a run that may by now be buried under hundreds of others.
void Noise::rerun(Pool& pool) {
  sim::Run& run = *stage_.one_of(stage_.world.repo("app").runs);
  if (run.status() != "completed" || !run.forced_status.empty()) return;
  stage_.world.rerun(run);
  workload_.enqueue(pool, stage_.world.queue(run, for_run(pool.asked, run)));
}

}  // namespace runnerwatch::accuracy
