#include "detect/finding.h"

namespace runnerwatch::detect {
namespace {

template <typename Ref, typename Field>
std::vector<Field> distinct(const std::vector<Ref>& refs, Field Ref::* field) {
  std::vector<Field> values;
  for (const Ref& ref : refs) {
    if (ref.*field != Field{}) values.push_back(ref.*field);
  }
  sort_unique(values);
  return values;
}

}  // namespace

void Machines::add(const fleet::Runner& runner) {
  systems.insert(runner.system == fleet::System::unknown ? fleet::system_named_in(runner.labels) : runner.system);
  are_autoscaled = are_autoscaled && runner.ephemeral;
}

void Machines::add(const fleet::Fleet& fleet, const fleet::Job& job) {
  if (const fleet::Runner* runner = fleet.runner_of(job)) return add(*runner);
  systems.insert(fleet::system_named_in(job.labels));
  are_autoscaled = are_autoscaled && job.runner_ephemeral;
}

void Finding::add(RunnerRef runner) {
  const auto place = std::ranges::lower_bound(runners, runner.name, {}, &RunnerRef::name);
  if (place != runners.end() && place->name == runner.name) {
    place->ephemeral |= runner.ephemeral;
  } else {
    runners.insert(place, std::move(runner));
  }
}

void Finding::add(JobRef job) {
  if (has_job(job.id) || (jobs.size() >= most_jobs && std::ranges::find(jobs, job.repo, &JobRef::repo) != jobs.end()))
    return;
  const auto place = std::ranges::lower_bound(jobs, job.id, {}, &JobRef::id);
  jobs.insert(place, std::move(job));
}

bool Finding::names(const std::string& runner) const {
  return std::ranges::binary_search(runners, runner, {}, &RunnerRef::name);
}

bool Finding::has_job(fleet::Id job) const { return std::ranges::binary_search(jobs, job, {}, &JobRef::id); }

std::vector<std::string> Finding::runner_names() const { return distinct(runners, &RunnerRef::name); }

std::vector<fleet::Id> Finding::job_ids() const { return distinct(jobs, &JobRef::id); }

std::vector<std::string> Finding::repos() const { return distinct(jobs, &JobRef::repo); }

bool Finding::churns() const {
  if (const auto* too_few = as<TooFewRunners>()) return too_few->autoscaled;
  return as<Starvation>() || as<OldVersion>() || std::ranges::any_of(runners, &RunnerRef::ephemeral);
}

std::size_t Finding::extent() const {
  if (const auto* lag = as<Lag>()) return static_cast<std::size_t>(lag->late_by / 1min);
  if (const auto* queue = as<Starvation>()) return queue->waiting;
  return runners.empty() ? pools.size() : runners.size();
}

bool Finding::is_a_fault_of_a_queue() const {
  if (!as<Starvation>() || cause == "unknown") return false;
  // How long an autoscaler often takes can be learnt only from the times that it was slow.
  if (cause == "not_scaling" && !caused_by) return confirmed_at - since > baseline::longest_provisioning;
  return !is_a_full_queue() || (caused_by && caused_by->kind != "never_online" && caused_by->kind != "runner_failing");
}

std::optional<Time> Finding::deadline() const {
  if (const auto* expiry = as<Expiry>()) return expiry->at;
  return as<OldVersion>() ? as<OldVersion>()->cutoff : std::nullopt;
}

}  // namespace runnerwatch::detect
