#include "core/history.h"

#include <utility>

namespace runnerwatch::core {
namespace {

template <typename Records>
void drop_oldest(Records& records, std::size_t most) {
  while (records.size() > most) records.erase(records.begin());
}

}  // namespace

void History::sample(const fleet::Overview& overview, Duration elapsed) {
  const Time start = overview.now - overview.now.time_since_epoch() % period;
  std::map<std::string, bool> seen;
  for (const auto& [name, pool] : overview.pools) {
    const auto [scope, is_new] = seen.try_emplace(name.scope);
    if (is_new) scope->second = overview.visibility.shows_faults(fleet::Source::runners, {name.scope});
    if (is_new && scope->second) coverage[{start, name.scope}].observed += elapsed;
    if (pool.runners.empty() || !scope->second) continue;
    const auto time_in = [&, &view = pool](fleet::RunnerState state) {
      return elapsed * static_cast<std::int64_t>(view.count(state));
    };
    Usage& used = usage[{start, name}];
    used.observed += elapsed;
    used.idle += time_in(fleet::RunnerState::idle);
    used.busy += time_in(fleet::RunnerState::busy);
    used.offline += time_in(fleet::RunnerState::offline);
  }
  std::map<fleet::ScopedName, std::size_t> queued;
  for (const auto& [name, queue] : overview.queues) {
    if (!overview.visibility.shows_faults(fleet::Source::jobs, {name.scope})) continue;
    Usage& used = usage[{start, {name.scope, queue.pool}}];
    used.most_queued = std::max(used.most_queued, queued[{name.scope, queue.pool}] += queue.length);
    used.longest_wait = std::max(used.longest_wait, queue.oldest_wait());
  }
  drop_oldest(usage, 20'000);
  drop_oldest(coverage, 20'000);
  note_watched(overview, elapsed);
}

void History::note_watched(const fleet::Overview& overview, Duration elapsed) {
  std::map<std::string, bool> unnoted;
  for (const fleet::SourceView& source : overview.visibility.sources()) {
    if (source.essential())
      unnoted.try_emplace(source.scope, true).first->second &= source.sight != fleet::Sight::blind;
  }
  const Time from = overview.now - elapsed;
  for (report::Watched& stretch : watched) {
    if (stretch.to >= from - report::Watched::slack && std::exchange(unnoted[stretch.scope], false))
      stretch.to = overview.now;
  }
  for (const auto& [scope, is_seen] : unnoted) {
    if (is_seen) watched.push_back({scope, from, overview.now});
  }
}

void History::add(fleet::Records records) {
  for (const fleet::UnreadRuns& each : records.unread)
    coverage[{each.ended - each.ended.time_since_epoch() % period, each.scope}].unread_runs += each.runs;
  std::ranges::move(records.jobs, std::back_inserter(jobs));
  std::ranges::move(records.runs, std::back_inserter(runs));
  drop_oldest(jobs, 20'000);
  drop_oldest(runs, 20'000);
}

void History::add(alert::Incident ended) {
  incidents.push_back(std::move(ended));
  drop_oldest(incidents, 2'000);
}

void History::add(std::vector<TimelineEntry> entries) {
  std::ranges::move(entries, std::back_inserter(timeline));
  drop_oldest(timeline, 20'000);
}

}  // namespace runnerwatch::core
