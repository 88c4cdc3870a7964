#include "scale/busy_fleet.h"

#include <fmt/format.h>

namespace runnerwatch::scale {
namespace {

constexpr int jobs_per_run = 10;

bool is_static(const sim::Job& job) { return job.labels == sim::linux_labels; }

std::size_t target_of(const Size& size) { return size.ephemeral_runners + size.static_runners * 2 / 3; }

}  // namespace

BusyFleet::BusyFleet(sim::World& world, const Size& size, std::uint64_t seed)
    : world_(world), size_(size), random_(seed) {
  world.steps_move = true;
  for (int n = 0; n < size.repos - 1; ++n) world.repo(fmt::format("repo-{}", n));
  for (int n = 0; n < size.static_runners; ++n) {
    sim::Labels labels = sim::linux_labels;
    labels.push_back(fmt::format("rack-{}", n % 5));
    static_.push_back(&world.add_runner(fmt::format("metal-{}", n), labels));
  }
  while (running_.size() < target_of(size)) {
    const Duration age = between(0s, 10min);
    for (sim::Job* job : new_run(age)) start(*job, age, between(30s, 30min - age));
  }
}

void BusyFleet::tick() {
  while (!running_.empty() && running_.begin()->first <= world_.now) {
    sim::Job& job = *running_.extract(running_.begin()).mapped();
    on_static_ -= is_static(job) ? 1 : 0;
    random_() % 100 < 4 ? world_.finish(job, "failure", {sim::said::exit_1}) : world_.finish(job);
  }
  while (!waiting_.empty() && waiting_.begin()->first <= world_.now)
    start(*waiting_.extract(waiting_.begin()).mapped(), {}, between(10min, 30min));
  while (makes_runs && running_.size() + waiting_.size() + jobs_per_run <= target_of(size_)) {
    for (sim::Job* job : new_run({})) waiting_.emplace(world_.now + between(5s, 60s), job);
  }
}

sim::Job* BusyFleet::take_over(const std::function<bool(const sim::Job&)>& test) {
  std::vector<decltype(running_)::iterator> fitting;
  for (auto each = running_.begin(); each != running_.end(); ++each) {
    if (test(*each->second)) fitting.push_back(each);
  }
  if (fitting.empty()) return nullptr;
  sim::Job* job = running_.extract(fitting[random_() % fitting.size()]).mapped();
  on_static_ -= is_static(*job) ? 1 : 0;
  return job;
}

sim::Runner& BusyFleet::idle_static_runner() {
  while (true) {
    sim::Runner& runner = *static_[random_() % static_.size()];
    if (runner.online && !runner.busy) return runner;
  }
}

std::string BusyFleet::busy_repo() { return fmt::format("repo-{}", random_() % size_.busy_repos); }

std::string BusyFleet::idle_repo() {
  return fmt::format("repo-{}", size_.busy_repos + random_() % (size_.repos - 1 - size_.busy_repos));
}

Duration BusyFleet::between(Duration least, Duration most) {
  return least + Duration(random_() % (most - least).count());
}

std::vector<sim::Job*> BusyFleet::new_run(Duration age) {
  sim::Run& run = world_.add_run(busy_repo(), age);
  const bool on_metal = on_static_ + jobs_per_run <= size_.static_runners * 2 / 3;
  on_static_ += on_metal ? jobs_per_run : 0;
  const sim::Labels labels = on_metal ? sim::linux_labels : sim::Labels{fmt::format("linux-cpu{}", 2 << random_() % 5)};
  for (int n = 0; n < jobs_per_run; ++n) world_.queue(run, labels, age);
  return run.jobs;
}

void BusyFleet::start(sim::Job& job, Duration age, Duration left) {
  const auto new_runner = [&]() -> sim::Runner& {
    return size_.scale_sets ? world_.add_pod(job.labels.front()) : world_.add_machine(job.labels);
  };
  world_.start(job, is_static(job) ? idle_static_runner() : new_runner());
  job.started = job.step_started = world_.now - age;
  running_.emplace(world_.now + left, &job);
}

}  // namespace runnerwatch::scale
