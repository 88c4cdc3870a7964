#include "replay/static_runners.h"

#include <map>
#include <set>

#include "base/collections.h"
#include "fleet/policy.h"
#include "fleet/scale_sets.h"

namespace runnerwatch::replay {
namespace {

using Jobs = std::vector<const RecordedJob*>;
using Spells = std::vector<Spell>;

constexpr Duration longest_handover = 1min;

// An autoscaler may give each of its machines the same name, but never the same id.
bool is_one_machine(const Jobs& jobs) {
  std::set<fleet::Id> ids;
  for (const RecordedJob* job : jobs) ids.insert(job->runner_id);
  return jobs.size() > 1 && (ids.contains(0) || ids.size() < jobs.size()) &&
         !fleet::names_a_scale_set(jobs.front()->runner_name);
}

// When jobs waited that a runner could have taken.
class Backlogs {
 public:
  Backlogs(const Recording& recording, Time end) {
    for (const RecordedJob& job : recording.jobs) {
      const Spell wait{job.created, job.started.value_or(job.completed.value_or(end))};
      if (wait.to - wait.from > longest_handover && !job.labels.empty() && job.status != fleet::JobStatus::held)
        waits_[{fleet::owner_of(job.repo), job.labels.joined()}].push_back(wait);
    }
  }

  const Spells& of(const RecordedRunner& runner) {
    const auto [entry, is_new] = merged_.try_emplace({runner.owner, runner.labels.joined()});
    if (!is_new) return entry->second;
    Spells all;
    for (const auto& [queue, waits] : waits_) {
      if (queue.first == runner.owner && runner.labels.covers(fleet::Labels::parse(queue.second)))
        all.insert(all.end(), waits.begin(), waits.end());
    }
    std::ranges::sort(all, {}, &Spell::from);
    Spells& merged = entry->second;
    for (const Spell& wait : all) {
      if (merged.empty() || wait.from > merged.back().to) merged.push_back(wait);
      merged.back().to = std::max(merged.back().to, wait.to);
    }
    return merged;
  }

 private:
  std::map<std::pair<std::string, std::string>, Spells> waits_;
  std::map<std::pair<std::string, std::string>, Spells> merged_;
};

// From when it should have taken a job, before it took the next. One that it took at once shows that it was idle.
Time silent_from(const Spells& backlogs, Time free_at, const RecordedJob& next) {
  const auto backlog = std::ranges::lower_bound(backlogs, *next.started, {}, &Spell::to);
  if (*next.started - next.created <= longest_handover || backlog == backlogs.end()) return *next.started;
  return std::min(std::max(backlog->from, free_at), *next.started);
}

void assume_outage(StaticRunner& runner, Spell spell) {
  runner.offline.push_back(spell);
  ++runner.assumed_outages;
}

void explain_silences(StaticRunner& runner, const Jobs& jobs, const Spells& backlogs, Time watched_from) {
  Time free_at = long_ago;
  for (const RecordedJob* job : jobs) {
    const Spell silence{silent_from(backlogs, free_at, *job), *job->started};
    const bool is_long = silence.to - silence.from >= silence_of_an_outage;
    if (silence.to < watched_from && silence.to - silence.from > longest_handover) {
      if (!is_long) {
        runner.at_unrecorded_work.push_back(silence);
      } else if (job == jobs.front()) {
        runner.registered.from = silence.to;
      } else {
        assume_outage(runner, silence);
      }
    }
    free_at = std::max(free_at, job->completed.value_or(never));
  }
  if (free_at == never || watched_from != never) return;
  const auto last = std::ranges::find_if(
      backlogs, [&](const Spell& each) { return each.to - std::max(each.from, free_at) >= silence_of_an_outage; });
  if (last != backlogs.end()) assume_outage(runner, {std::max(last->from, free_at)});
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

  Backlogs backlogs(recording, end);
  std::vector<StaticRunner> runners;
  for (const auto& [name, recorded] : known) {
    StaticRunner& runner = runners.emplace_back(StaticRunner{recorded});
    const Jobs* jobs = find_in(jobs_of, name);
    if (jobs) explain_silences(runner, *jobs, backlogs.of(runner), header.watched_from);
    std::ranges::sort(runner.offline, {}, &Spell::from);
    // It was gone when the recording was made.
    if (unlisted.contains(name) && runner.assumed_outages == 0)
      runner.registered.to = jobs->back()->completed.value_or(never);
  }
  note_replacements(runners);
  return runners;
}

}  // namespace runnerwatch::replay
