#include "chaos/churn.h"

#include <fmt/format.h>

namespace runnerwatch::chaos {
namespace {

constexpr Duration tick = 20s;
constexpr std::array pools{"build", "gpu", "arm"};

}  // namespace

Churn::Churn(test::Scenario& scenario, std::uint64_t seed)
    : scenario_(scenario), world_(scenario.world), random_(seed) {
  for (int n = 0; n < 9; ++n) add_machine(pools.at(n % pools.size()));
  for (const char* name : {"app", "api", "web"}) repos_.push_back(&world_.repo(name));
  scenario.options.policy.pools = {{.name = "gpu", .labels = fleet::Labels({"gpu"}), .min_online = 2}};
}

void Churn::run_for(Duration length) {
  for (Duration played{}; played < length; played += tick) {
    if (one_in(6)) push();
    for (sim::Job* job : unfinished_) move_on(*job);
    std::erase_if(unfinished_, [](const sim::Job* job) { return job->completed.has_value(); });
    if (!mended_ && one_in(12)) break_something();
    delete_old_runs();
    scenario_.run_for(tick);
  }
}

void Churn::mend() {
  mended_ = true;
  for (sim::Job* job : std::exchange(unfinished_, {})) world_.finish(*job, "cancelled");
  for (auto& [_, runner] : world_.runners) {
    runner->online = true;
    runner->busy = false;
    runner->version = world_.latest_version;
  }
}

void Churn::add_machine(const std::string& pool) {
  machines_.push_back(&world_.add_runner(fmt::format("metal-{}", ++names_), {"self-hosted", pool}));
}

void Churn::push() {
  sim::Run& run = world_.add_run(repos_[below(repos_.size())]->name);
  sim::Labels labels{"self-hosted", pools.at(below(pools.size()))};
  if (one_in(3)) labels = {"pods"};
  if (!mended_ && one_in(25)) labels = {fmt::format("typo-{}", ++names_)};
  for (auto jobs = below(3) + 1; jobs > 0; --jobs) {
    unfinished_.push_back(&world_.queue(run, labels));
    if (one_in(5)) unfinished_.back()->name = fmt::format("build of change {}", ++names_);
  }
}

void Churn::move_on(sim::Job& job) {
  if (job.runner) {
    if (job.runner->online ? one_in(10) : world_.now - *job.started > 10min) end(job);
    return;
  }
  const auto free = std::ranges::find_if(machines_, [&](const sim::Runner* machine) {
    return machine->online && !machine->busy && machine->labels == job.labels;
  });
  if (free != machines_.end()) {
    world_.start(job, **free);
  } else if (job.labels.front() == "pods") {
    world_.start(job, world_.add_pod("pods")).runner->online = mended_ || !one_in(30);
  } else if (world_.now - job.created > (mended_ ? 5min : 25min)) {
    world_.finish(job, "cancelled", {sim::said::superseded});
  }
}

void Churn::end(sim::Job& job) {
  const std::array failures{sim::said::exit_1, sim::said::exit_1, sim::said::shutdown, sim::said::disk_full};
  if (!job.runner->online) {
    world_.finish(job, "failure", {sim::said::lost});
  } else if (!mended_ && one_in(12)) {
    world_.finish(job, "failure", {failures.at(below(failures.size()))});
  } else {
    world_.finish(job);
  }
}

void Churn::break_something() {
  const auto chosen = machines_.begin() + static_cast<std::ptrdiff_t>(below(machines_.size()));
  sim::Runner& machine = **chosen;
  switch (below(10)) {
    case 0:
    case 1: machine.online = false; break;
    case 2: machine.version = one_in(2) ? "2.317.0" : world_.latest_version; break;
    case 3: machine.busy = true; break;
    case 4:
      world_.remove(machine);
      machines_.erase(chosen);
      add_machine(machine.labels.back());
      machines_.back()->online = !one_in(4);
      break;
    case 5: world_.rename(*repos_[below(repos_.size())], fmt::format("repo-{}", ++names_)); break;
    default: machine.online = true;
  }
}

void Churn::delete_old_runs() {
  for (sim::Repo* repo : repos_) {
    sim::Run* oldest = repo->runs.empty() ? nullptr : repo->runs.front();
    if (oldest && oldest->status() == "completed" && oldest->updated < world_.now - 6h) world_.remove(*oldest);
  }
}

}  // namespace runnerwatch::chaos
