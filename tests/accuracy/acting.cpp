#include "accuracy/acting.h"

namespace runnerwatch::accuracy {

void ActingScore::add(const ActingScore& other) {
  for (const auto count :
       {&ActingScore::may_be_rerun, &ActingScore::rerun, &ActingScore::all_reruns, &ActingScore::wrong_reruns,
        &ActingScore::drains, &ActingScore::wrong_drains, &ActingScore::saved_jobs})
    this->*count += other.*count;
  errors.insert(errors.end(), other.errors.begin(), other.errors.end());
}

void allow_every_action(core::Options& options) {
  test::allow_actions(options);
  options.actions.drain->automatic = true;
}

Acting::Acting(test::Scenario& scenario, Stage& stage, Workload& workload)
    : scenario_(scenario), stage_(stage), workload_(workload) {
  workload.has_pull_requests = true;
  stage.world.on_rerun = std::bind_front(&Acting::take_rerun, this);
}

bool Acting::was_lost(const sim::Job& job) const {
  const std::string* cause = find_in(stage_.job_causes, job.id);
  return cause && holds(std::array{"lost_communication", "runner_shutdown", "disk_full"}, *cause);
}

void Acting::take_rerun(const sim::Job& failed, sim::Job& again) {
  rerun_.insert(failed.id);
  ++score_.all_reruns;
  // Those of before the daemon's start have no truth on record.
  if (stage_.job_causes.contains(failed.id) && !was_lost(failed) && !workload_.spoilt_jobs.contains(failed.id)) {
    ++score_.wrong_reruns;
    score_.errors.push_back(
        fmt::format("at {}, a job's {} was re-run", iso_time(stage_.world.now), stage_.job_causes.at(failed.id)));
  }
  const auto pool = std::ranges::find_if(
      stage_.pools, [&](const Pool& each) { return for_run(each.asked, *again.run) == again.labels; });
  if (pool != stage_.pools.end()) workload_.enqueue(*pool, again);
}

void Acting::note_drain(const sim::Runner& runner) {
  ++score_.drains;
  const auto is_its_fault = [&](const Fault& fault) {
    return fault.kind == "runner_failing" && fault.runners.contains(runner.name) && fault.until >= stage_.world.now;
  };
  if (std::ranges::none_of(stage_.faults, is_its_fault)) {
    ++score_.wrong_drains;
    score_.errors.push_back(fmt::format("at {}, the sound {} was drained", iso_time(stage_.world.now), runner.name));
  }
  stage_.after(1h, [this, &runner] {
    scenario_.respond({"POST", "/api/v1/actions", test::as_admin,
                       fmt::format(R"({{"action": "undrain", "runner": "{}"}})", runner.name)});
  });
}

void Acting::step() {
  std::erase_if(drained_, [&](const sim::Runner* runner) { return !is_drained(stage_.world, *runner); });
  for (const auto& [_, runner] : stage_.world.runners) {
    if (is_drained(stage_.world, *runner) && drained_.insert(runner).second) note_drain(*runner);
  }
}

ActingScore Acting::judge() {
  for (const auto& [id, job] : stage_.world.jobs) {
    const auto is_cancelled = [](const sim::Job* other) { return other->conclusion == "cancelled"; };
    if (!was_lost(job) || job.attempt > 1 || job.run->pull == 0 || *job.completed > stage_.world.now - 2h ||
        std::ranges::any_of(job.run->jobs, is_cancelled))
      continue;
    ++score_.may_be_rerun;
    score_.rerun += rerun_.contains(id) ? 1 : 0;
    if (rerun_.contains(id)) continue;
    const actions::Action* action = scenario_.monitor().actor().memory().ledger.latest(
        actions::Kind::rerun,
        fmt::format("https://github.com/acme/{}/actions/runs/{}", job.run->repo->name, job.run->id));
    score_.errors.push_back(fmt::format("the job lost at {} was not re-run: {}", iso_time(*job.completed),
                                        action ? action->detail : "nothing is on record"));
  }
  score_.saved_jobs = workload_.saved_jobs;
  return score_;
}

}  // namespace runnerwatch::accuracy
