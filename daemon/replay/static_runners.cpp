#include "replay/static_runners.h"

#include "fleet/facts/jobs.h"
#include "fleet/facts/policy.h"
#include "fleet/facts/pools.h"

namespace runnerwatch::replay {
namespace {

using Jobs = std::vector<const RecordedJob*>;
using TimeSpans = std::vector<TimeSpan>;

constexpr Duration longest_handover = 1min;

// An autoscaler may give each of its machines the same name, but never the same id.
bool is_one_machine(const Jobs& jobs) {
  std::set<fleet::Id> ids;
  for (const RecordedJob* job : jobs) ids.insert(job->runner_id);
  return jobs.size() > 1 && (ids.contains(0) || ids.size() < jobs.size()) &&
         !fleet::names_a_scale_set(jobs.front()->runner_name);
}

// They may have waited for their matrix's max-parallel, and so say nothing of an idle runner.
std::set<fleet::Id> legs_that_took_turns(const Recording& recording) {
  std::map<fleet::Id, std::vector<const fleet::JobReport*>> runs;
  for (const RecordedJob& job : recording.jobs) runs[job.run].push_back(&job);
  std::set<fleet::Id> legs;
  for (const auto& [_, jobs] : runs) {
    for (const fleet::Turns& turns : fleet::turns_among(jobs)) {
      for (const auto& [id, released] : turns.released) legs.insert(id);
    }
  }
  return legs;
}

// When jobs waited that a runner could have taken.
class WaitingTimes {
 public:
  WaitingTimes(const Recording& recording, Time end) {
    const std::set<fleet::Id> legs = legs_that_took_turns(recording);
    for (const RecordedJob& job : recording.jobs) {
      const TimeSpan wait{job.created, job.started.value_or(job.completed.value_or(end))};
      if (wait.to - wait.from > longest_handover && !legs.contains(job.id) && !job.labels.empty() &&
          job.status != fleet::JobStatus::held)
        waits_[{fleet::owner_of(job.repo), job.labels.joined()}].push_back(wait);
    }
  }

  const TimeSpans& of(const RecordedRunner& runner) {
    const auto [entry, is_new] = merged_.try_emplace({runner.owner, runner.labels.joined()});
    if (!is_new) return entry->second;
    TimeSpans all;
    for (const auto& [queue, waits] : waits_) {
      if (queue.first == runner.owner && runner.labels.covers(fleet::Labels::parse(queue.second)))
        all.insert(all.end(), waits.begin(), waits.end());
    }
    std::ranges::sort(all, {}, &TimeSpan::from);
    TimeSpans& merged = entry->second;
    for (const TimeSpan& wait : all) {
      if (merged.empty() || wait.from > merged.back().to) merged.push_back(wait);
      merged.back().to = std::max(merged.back().to, wait.to);
    }
    return merged;
  }

 private:
  std::map<std::pair<std::string, std::string>, TimeSpans> waits_;
  std::map<std::pair<std::string, std::string>, TimeSpans> merged_;
};

// Takes the waits within a gap between its jobs for its other work, and returns the span of the long ones.
std::optional<TimeSpan> explain_gap(StaticRunner& runner, const TimeSpans& waits, TimeSpan gap) {
  std::optional<TimeSpan> outage;
  for (auto each = std::ranges::upper_bound(waits, gap.from, {}, &TimeSpan::to);
       each != waits.end() && each->from < gap.to; ++each) {
    const TimeSpan silence{std::max(each->from, gap.from), std::min(each->to, gap.to)};
    if (silence.to - silence.from >= silence_of_an_outage) {
      outage = {outage.value_or(silence).from, silence.to};
    } else if (silence.to - silence.from > longest_handover) {
      runner.at_unrecorded_work.push_back(silence);
    }
  }
  if (outage)
    std::erase_if(runner.at_unrecorded_work,
                  [&](const TimeSpan& work) { return work.from > outage->from && work.to < outage->to; });
  return outage;
}

void explain_silences(StaticRunner& runner, const Jobs& jobs, const TimeSpans& waits,
                      const std::optional<Header>& header) {
  const Time watched_from = header ? header->watched_from : never;
  Time known_from = std::min(watched_from, runner.registered.to);
  for (const TimeSpan& span : runner.offline) known_from = std::min(known_from, span.from);
  const auto assume = [&](TimeSpan outage) {
    runner.offline.push_back(outage);
    ++runner.assumed_outages;
  };
  Time free_at = long_ago;
  for (const RecordedJob* job : jobs) {
    if (const auto outage = explain_gap(runner, waits, {free_at, std::min(*job->started, known_from)}))
      job == jobs.front() ? void(runner.registered.from = outage->to) : assume(*outage);
    free_at = std::max(free_at, job->completed.value_or(never));
  }
  if (const auto outage = explain_gap(runner, waits, {free_at, known_from}))
    assume({outage->from, header ? outage->to : never});
}

// One that never came back was removed when another with its labels took its place.
void note_replacements(std::vector<StaticRunner>& runners) {
  for (StaticRunner& gone : runners) {
    if (gone.assumed_outages == 0 || gone.offline.back().to != never) continue;
    for (const StaticRunner& other : runners) {
      if (other.registered.from > gone.offline.back().from && other.labels.covers(gone.labels))
        gone.registered.to = std::min(gone.registered.to, other.registered.from);
    }
  }
}

}  // namespace

std::vector<StaticRunner> static_runners_in(const Recording& recording, Time end) {
  using Name = std::pair<std::string, std::string>;
  std::map<Name, Jobs> jobs_of;
  for (const RecordedJob& job : recording.jobs) {
    if (job.started && job.runner_group != "GitHub Actions")
      jobs_of[{fleet::owner_of(job.repo), job.runner_name}].push_back(&job);
  }
  std::map<Name, RecordedRunner> known;
  const Header header = recording.header.value_or(Header{});
  for (const RecordedRunner& runner : header.static_runners) known[{runner.owner, runner.name}] = runner;
  std::set<Name> unlisted;
  for (const auto& [name, jobs] : jobs_of) {
    if (known.contains(name) || !is_one_machine(jobs)) continue;
    RecordedRunner& runner = known[name] = {name.second, name.first, fleet::Labels({"self-hosted"})};
    for (const RecordedJob* job : jobs) {
      if (!runner.labels.covers(job->labels)) runner.labels = runner.labels.with(job->labels);
    }
    if (recording.header) unlisted.insert(name);
  }

  WaitingTimes waits(recording, end);
  std::vector<StaticRunner> runners;
  for (const auto& [name, recorded] : known) {
    StaticRunner& runner = runners.emplace_back(StaticRunner{recorded});
    const Jobs* jobs = find_in(jobs_of, name);
    // It was gone when the recording was made.
    if (unlisted.contains(name)) runner.registered.to = jobs->back()->completed.value_or(never);
    if (jobs) explain_silences(runner, *jobs, waits.of(runner), recording.header);
    std::ranges::sort(runner.offline, {}, &TimeSpan::from);
  }
  note_replacements(runners);
  return runners;
}

}  // namespace runnerwatch::replay
