#include "fleet/facts/fleet.h"
#include "fleet/facts/jobs.h"

namespace runnerwatch::fleet {
namespace {

// GitHub calls a leg "test (linux, 3.12)", and a name of the workflow's own usually keeps its first word.
bool are_of_one_matrix(const Job& one, const Job& other) {
  const auto up_to = [](std::string_view name, std::size_t end) { return name.substr(0, end); };
  if (one.name == other.name || one.attempt != other.attempt || other.copy) return false;
  if (const std::size_t values = one.name.find(" ("); values != std::string::npos)
    return up_to(one.name, values + 2) == up_to(other.name, values + 2);
  const std::size_t word = one.name.find_first_of(" -_");
  return word != std::string::npos && up_to(one.name, word + 1) == up_to(other.name, word + 1) &&
         std::chrono::abs(one.created - other.created) <= 2s;
}

// Whether one leg has been seen to wait for the end of another.
bool legs_take_turns(const Run& run, const Job& job, Duration handover) {
  std::vector<Time> ends;
  std::vector<Time> late_starts;
  for (const auto& [_, leg] : run.jobs) {
    if (!leg.started || !are_of_one_matrix(job, leg)) continue;
    if (leg.completed) ends.push_back(*leg.completed);
    if (*leg.started - leg.created > handover) late_starts.push_back(*leg.started);
  }
  std::ranges::sort(late_starts);
  return std::ranges::any_of(ends, [&](Time end) {
    const auto next = std::ranges::lower_bound(late_starts, end);
    return next != late_starts.end() && *next - end <= handover;
  });
}

// A runner is free, or the autoscaler is far below its usual peak.
bool has_room(const Fleet& fleet, const Job& job) {
  std::size_t autoscaled = 0;
  for (const RunnerList* list : fleet.lists_serving(fleet.repo_of(job))) {
    for (const auto& [_, runner] : list->runners) {
      if (!runner.offered.covers(job.labels)) continue;
      const bool is_free = runner.is_free(fleet.policy, fleet.thresholds(job)) && !is_made_for_another_run(runner, job);
      if (is_free && !denial(fleet, *list, runner, job)) return true;
      autoscaled += runner.ephemeral ? 1 : 0;
    }
  }
  // That is the weaker sign, so it takes a name that GitHub gives only to a leg.
  return contains(job.name, " (") && autoscaled > 0 && 2 * autoscaled <= usual_of(fleet, job).peak;
}

std::optional<Turns> turns_of(const std::vector<const JobReport*>& legs) {
  std::vector<Time> ends;
  for (const JobReport* leg : legs) {
    if (leg->started) ends.push_back(*leg->completed);
  }
  std::ranges::sort(ends);
  Turns turns{legs.front()->labels};
  for (const JobReport* leg : legs) {
    const Time start = leg->started.value_or(*leg->completed);
    const auto later = std::ranges::upper_bound(ends, start);
    if (later == ends.begin()) {
      turns.at_once += leg->started ? 1 : 0;
      continue;
    }
    if (leg->started && start - *std::prev(later) > Thresholds().handover()) return std::nullopt;
    turns.released[leg->id] = std::max(leg->started ? *std::prev(later) : start, leg->created);
  }
  const auto runs_more = [&](const JobReport* leg) {
    const auto is_running = [&](const JobReport* other) {
      return other->started && other->started <= leg->started && other->completed > leg->started;
    };
    return std::cmp_greater(std::ranges::count_if(legs, is_running), turns.at_once);
  };
  return turns.released.size() < 2 || std::ranges::any_of(legs, runs_more) ? std::nullopt : std::optional(turns);
}

}  // namespace

bool has_a_running_leg(const Fleet& fleet, const Job& job) {
  const Run& run = fleet.runs.at(job.run);
  bool runs_elsewhere = false;
  for (const auto& [_, leg] : run.jobs) {
    if (leg.status != JobStatus::running || !are_of_one_matrix(job, leg)) continue;
    if (leg.labels == job.labels) return true;
    runs_elsewhere = true;
  }
  // Most matrices that span systems have no limit, and one of their pools can stall by itself.
  return runs_elsewhere && legs_take_turns(run, job, fleet.thresholds(job).handover());
}

std::vector<Turns> turns_among(const std::vector<const JobReport*>& jobs) {
  constexpr std::size_t largest_matrix = 256;
  std::map<std::tuple<std::string, std::string, int>, std::vector<const JobReport*>> matrices;
  for (const JobReport* job : jobs) {
    if (const std::size_t values = job->name.find(" ("); values != std::string::npos && job->completed)
      matrices[{job->name.substr(0, values), job->labels.joined(), job->attempt}].push_back(job);
  }
  std::vector<Turns> found;
  for (const auto& [_, legs] : matrices) {
    if (auto turns = legs.size() <= largest_matrix ? turns_of(legs) : std::nullopt) found.push_back(std::move(*turns));
  }
  return found;
}

void time_legs_from_their_turns(const Fleet& fleet, Run& run) {
  const auto jobs = list_of(run.jobs, [](const auto& job) -> const JobReport* { return &job.second; });
  for (const Turns& turns : turns_among(jobs)) {
    std::size_t runners = 0;
    for (const RunnerList* list : fleet.lists_serving(fleet.repos.at(run.repo))) {
      for (const auto& [_, runner] : list->runners)
        runners += !runner.ephemeral && runner.online && runner.offered.covers(turns.labels) ? 1 : 0;
    }
    if (runners <= turns.at_once) continue;
    for (const auto& [id, released] : turns.released) run.jobs.at(id).queued_at = released;
  }
}

void find_legs_held_back(Fleet& fleet, Time now) {
  for (auto& [_, run] : fleet.runs) {
    std::map<std::string, bool> has_room_for;  // By queue and matrix.
    for (auto& [id, job] : run.jobs) {
      const bool was_held_back = std::exchange(job.held_by_matrix, false);
      if (!waits_for_runner(run, job, now) || job.labels.empty()) continue;
      if (!was_held_back && !fleet.policy.has_lasted(now - job.queued_at, fleet.thresholds(job).queue_wait / 2))
        continue;
      if (!has_a_running_leg(fleet, job)) continue;
      const auto [room, is_new] = has_room_for.try_emplace(runs_on(job) + job.name.substr(0, job.name.find(' ')));
      if (is_new) room->second = has_room(fleet, job);
      if (!was_held_back && !room->second) continue;
      job.held_by_matrix = job.was_held = true;
      job.queued_at = job.seen_at;
    }
  }
}

}  // namespace runnerwatch::fleet
