#include "alert/stories/totals.h"

#include "detect/detector.h"

namespace runnerwatch::alert {
namespace {

int how_badly(detect::Resolution resolution) {
  if (resolution == detect::Resolution::recovered) return 0;
  return resolution == detect::Resolution::window_passed ? 1 : 2;
}

}  // namespace

bool Totals::note(const Story& story) {
  peak.widen_to(story.reach);
  for (const Incident* incident : story.leads) since = std::min(since, incident->finding.since);
  // Its worst is told by its causes, and not by the symptoms that outlast them.
  const detect::Finding& first = story.leads.front()->finding;
  if (!title.empty() && (story.causes.empty() || first.is_a_draining_queue())) return false;
  std::size_t extent = story.leads.size();
  for (const Incident* incident : story.leads) extent += incident->finding.extent();
  const bool is_of_same_kind = kind == first.key.kind;
  const bool explains_it = kind.empty() || detect::rank_of(first.key.kind) < detect::rank_of(kind);
  const bool is_worse = story.severity > severity || (is_of_same_kind && story.severity == severity && extent >= size);
  if (!explains_it && !is_worse) return false;
  kind = first.key.kind;
  severity = story.severity;
  size = extent;
  return true;
}

void Totals::note_end(const Incident& incident) {
  const auto& jobs = incident.finding.jobs;
  const auto failed = static_cast<std::size_t>(
      std::ranges::count_if(jobs, [](const detect::JobRef& job) { return job.failed && !job.runner.empty(); }));
  failed_jobs += failed;
  const bool lost_its_runners = incident.finding.is_a_heartbeat_loss();
  const std::size_t cut_off = lost_its_runners ? std::ranges::count(jobs, true, &detect::JobRef::is_running) : 0;
  cut_off_jobs += cut_off;
  if (failed + cut_off > 0) stories_with_losses.insert(incident.story);
  more_failed = more_failed || failed >= detect::Finding::most_jobs;
  ended = std::max(ended, incident.clear_since);
  ++endings[incident.ending->resolution];
  if (!incident.caused_by.empty()) return;
  ++causes_ended;
  if (!ending || how_badly(incident.ending->resolution) > how_badly(ending->resolution)) ending = incident.ending;
}

void Totals::absorb(const Totals& other) {
  since = std::min(since, other.since);
  peak.widen_to(other.peak);
  failed_jobs += other.failed_jobs;
  cut_off_jobs += other.cut_off_jobs;
  stories_with_losses.insert(other.stories_with_losses.begin(), other.stories_with_losses.end());
  more_failed = more_failed || other.more_failed;
  for (const auto& [resolution, count] : other.endings) endings[resolution] += count;
}

std::size_t Totals::incidents() const {
  return sum_of(endings, [](const auto& count) { return count.second; });
}

}  // namespace runnerwatch::alert
