#include "fleet/facts/lifetime.h"

#include <utility>

#include "fleet/facts/fleet.h"

namespace runnerwatch::fleet {
namespace {

// The flag can fall once in mid-job, so two spells may be one job.
constexpr int spells_of_a_reused_runner = 3;
// cdk-github-runners stamps each machine with the time of its start.
constexpr std::string_view start_stamp = "cdkghr:started:";

// "i-" for "i-0c41f" and "i-0d902".
std::string common_stem(const std::string& stem, const std::string& name) {
  const std::string common(stem.begin(), std::ranges::mismatch(stem, name).in1);
  return common.substr(0, common.find_first_of("-_.") + 1);
}

void note_single_use(Turnover& turnover, const std::string& pool, const std::string& name, Time at) {
  const bool is_first = turnover.single_uses == 0;
  turnover.name_stem = common_stem(is_first ? name : turnover.name_stem, name);
  turnover.shortest_name = is_first ? name.size() : std::min(turnover.shortest_name, name.size());
  turnover.longest_name = std::max(turnover.longest_name, name.size());
  turnover.single_uses = std::min(turnover.single_uses + 1, Turnover::enough);
  turnover.has_fresh_arrival = false;
  turnover.pool = pool;
  turnover.last_seen = at;
}

bool is_named_like(const Turnover& turnover, const std::string& name) {
  // A counter in the name gains digits.
  constexpr std::size_t slack = 2;
  return name.starts_with(turnover.name_stem) && name.size() + slack >= turnover.shortest_name &&
         name.size() <= turnover.longest_name + slack;
}

bool has_worked(const Service& service) { return service.busy_spells > 0 || service.first_job != 0; }

bool is_told(const Runner& runner) {
  return runner.flagged_ephemeral || runner.flagged_static || !runner.scale_set.empty() || runner.made_for_run != 0;
}

}  // namespace

Labels shared_labels(const Runner& runner) {
  std::vector<std::string> own{runner.name};
  std::ranges::copy_if(runner.offered.names(), std::back_inserter(own),
                       [](const std::string& label) { return label.starts_with(start_stamp); });
  const Labels shared = runner.offered.without(Labels(std::move(own)));
  return shared.empty() ? runner.offered : shared;
}

std::optional<bool> given_as_ephemeral(const Runner& runner, const PoolRule* rule) {
  const bool in_a_set = !runner.scale_set.empty();
  // Only a scale set's runners have no labels. One that merely has such a name can be said to be static.
  if (runner.flagged_ephemeral || (rule && rule->ephemeral == true) || (in_a_set && runner.labels.empty())) return true;
  if (runner.flagged_static || (rule && rule->ephemeral == false)) return false;
  return in_a_set ? std::optional(true) : std::nullopt;
}

bool behaves_as_ephemeral(const RunnerList& list, const Runner& runner) {
  const Service& service = runner.service;
  if (runner.made_for_run != 0) return service.newcomer || !service.reused;
  if (service.reused || list.turnovers.empty()) return false;
  const Turnover* turnover = find_in(list.turnovers, shared_labels(runner).joined());
  if (!turnover || !turnover->shows_an_autoscaler()) return false;
  // One that was there all along, or outlives its job, is a sibling of those that come and go only if it looks it.
  return (service.newcomer && !service.stayed) || is_named_like(*turnover, runner.name);
}

bool is_surely_static(const Runner& runner, const PoolRule* rule) {
  return !runner.ephemeral && (runner.service.reused || given_as_ephemeral(runner, rule).has_value());
}

void note_reading(RunnerList& list, Runner& runner, bool was_busy) {
  Service& service = runner.service;
  if (service.reused) return;
  if (runner.busy && !was_busy) service.reused = ++service.busy_spells >= spells_of_a_reused_runner;
  service.seen_idle = service.seen_idle || runner.work.idle_since != never;
  service.stayed = service.stayed || (has_worked(service) && runner.work.idle_since < runner.seen_at &&
                                      runner.work.idle_since >= runner.work.last_work);
  // Some autoscalers stop a machine after its job, and leave it listed.
  const bool is_spent = service.first_job != 0 && runner.work.last_success > runner.first_seen && runner.offline() &&
                        !runner.busy && runner.presence.offline_for > 0s;
  if (is_spent && service.newcomer && !service.stayed && !is_told(runner) && !std::exchange(service.counted, true))
    note_single_use(list.turnovers[shared_labels(runner).joined()], runner.pool, runner.name, runner.seen_at);
}

void note_job(Runner& runner, const Job& job) {
  // An autoscaler may give its next machine the same name.
  if (job.runner_id != 0 && job.runner_id != runner.id) return;
  Service& service = runner.service;
  if (service.first_job == 0) service.first_job = job.id;
  service.reused = service.reused || service.first_job != job.id;
}

void note_arrival(RunnerList& list, Runner& runner, Time at) {
  list.departures.erase(runner.name);
  list.leavers.erase(runner.name);
  if (runner.service.reused) return;
  runner.service = {.newcomer = list.health.last_success || !list.server.empty()};
  if (!runner.service.newcomer || is_told(runner)) return;
  Turnover& turnover = list.turnovers[shared_labels(runner).joined()];
  turnover.arrivals = std::min(turnover.arrivals + 1, Turnover::enough);
  turnover.has_fresh_arrival = true;
  if (!turnover.shows_an_autoscaler()) turnover.last_seen = at;
}

void note_departure(RunnerList& list, const Runner& runner, Time at) {
  const Service& service = runner.service;
  const bool has_stayed = service.reused || service.stayed || (!service.newcomer && service.seen_idle);
  const Time last_work = std::max({runner.work.last_work, runner.work.last_job_end, runner.work.last_busy});
  if (!runner.ephemeral && has_stayed && last_work > at - Leaver::remembered_for)
    list.leavers[runner.name] = {runner.id, runner.pool, runner.offered, runner.presence.offline_for, at};
  if (is_told(runner)) return;
  const std::string labels = shared_labels(runner).joined();
  // One that was at work from the first reading to its last may have come just before.
  const bool passing = !service.reused && service.busy_spells <= 1 && (service.newcomer || !service.seen_idle);
  if (passing && !service.counted && (has_worked(service) || runner.ephemeral)) {
    Turnover& turnover = list.turnovers[labels];
    // A rack is retired all at once, so where that is the other explanation, one of each round counts.
    const bool may_be_retired = service.stayed || !service.newcomer;
    if (!may_be_retired || turnover.has_fresh_arrival) note_single_use(turnover, runner.pool, runner.name, at);
  }
  if (runner.ephemeral) return;
  const bool awaits_job = passing && service.newcomer && !has_worked(service) && !service.seen_idle;
  list.departures[runner.name] = {labels, runner.pool, !passing || service.stayed, awaits_job, at};
}

void note_replacement(RunnerList& list, const Runner& runner, Time at) {
  if (runner.service.newcomer && !runner.service.stayed) note_departure(list, runner, at);
}

std::optional<ScopedName> note_job_of_departed_runner(Fleet& fleet, const Repo& repo, const Job& job) {
  for (const RunnerList* serving : fleet.lists_serving(repo)) {
    RunnerList& list = fleet.lists.at(serving->owner);
    Departure* departure = find_in(list.departures, job.runner_name);
    if (!departure) continue;
    if (std::exchange(departure->awaits_job, false))
      note_single_use(list.turnovers[departure->labels], departure->pool, job.runner_name, job.seen_at);
    return ScopedName{list.scope, departure->pool};
  }
  return std::nullopt;
}

bool has_retired(const Fleet& fleet, const Job& job) {
  return std::ranges::any_of(fleet.lists_serving(fleet.repo_of(job)), [&](const RunnerList* list) {
    const Departure* departure = find_in(list->departures, job.runner_name);
    return departure && departure->retired;
  });
}

}  // namespace runnerwatch::fleet
