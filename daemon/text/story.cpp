#include "text/story.h"

#include <array>
#include <numeric>

#include <fmt/format.h>

#include "alert/incidents/grouping.h"
#include "base/collections.h"
#include "base/text.h"
#include "detect/describe.h"
#include "detect/detector.h"
#include "text/host_causes.h"

namespace runnerwatch::alert {
namespace {

using detect::Resolution;

constexpr std::size_t details_of_a_kind = 4;

const detect::Finding& first_of(const Cast& cast) { return cast.leads.front()->finding; }

std::string_view trouble_of(const detect::Finding& finding) { return detect::detector_of(finding.key.kind)->trouble; }

// "12 pools"
std::string count_places(const Incidents& alike) {
  const detect::Finding& first = alike.front()->finding;
  if (first.pool.empty()) return count_of(alike.size(), "place");
  return count_of(alike.size(), first.runs_on().empty() ? "pool" : "queue");
}

std::string name_places(const Incidents& alike) {
  std::vector<std::string> names;
  for (const Incident* incident : alike) {
    const auto& [_, scope, subject] = incident->finding.key;
    const bool scopes_differ = scope != alike.front()->finding.key.scope || scope != alike.back()->finding.key.scope;
    std::string name = subject.empty() ? scope : detect::short_name(subject);
    if (subject == incident->finding.pool && !subject.empty()) name = detect::pool_in_words(incident->finding);
    if (scopes_differ && !subject.empty()) name += " of " + scope;
    names.push_back(std::move(name));
  }
  return name_some(names, 3);
}

// A few of each kind and cause, so that a flood of one hides no other.
std::vector<std::string> details_of(const Cast& cast) {
  std::vector<Incidents> groups;
  for (const Incident* incident : cast.shown) {
    if (cast.leads.size() == 1 && incident == cast.leads.front()) continue;
    const auto alike = std::ranges::find_if(groups, [&](const Incidents& group) {
      const detect::Finding& other = group.front()->finding;
      return other.key.kind == incident->finding.key.kind && other.sort() == incident->finding.sort();
    });
    (alike == groups.end() ? groups.emplace_back() : *alike).push_back(incident);
  }
  std::vector<std::string> lines;
  for (const Incidents& group : groups) {
    const std::size_t named = group.size() <= details_of_a_kind ? group.size() : details_of_a_kind - 1;
    for (std::size_t n = 0; n < named; ++n) lines.push_back(group[n]->finding.summary + ".");
    const Incidents rest(group.begin() + static_cast<std::ptrdiff_t>(named), group.end());
    if (!rest.empty())
      lines.push_back(fmt::format("And {} in {} more.", trouble_of(rest.front()->finding), rest.size()));
  }
  return lines;
}

std::vector<detect::RunnerCause> host_causes_in(const Incidents& alike) {
  std::vector<detect::RunnerCause> causes;
  for (const Incident* incident : alike) std::ranges::copy(incident->finding.host_causes, std::back_inserter(causes));
  return causes;
}

std::string advice_for(const Cast& cast) {
  const detect::Finding& first = first_of(cast);
  if (cast.leads.size() == 1 || first.key.kind != "heartbeat_lost") return first.advice;
  if (const auto cause = detect::common_cause(host_causes_in(cast.leads), reach_of(cast.leads).runners))
    return std::string(detect::remedy_for(*cause));
  return "Look first at what these pools share: the network, a cluster, power, or a rollout. Then, pool by pool: " +
         first.advice;
}

std::size_t incidents_in(const Toll& toll) {
  return std::accumulate(toll.endings.begin(), toll.endings.end(), std::size_t{0},
                         [](std::size_t sum, const auto& ending) { return sum + ending.second; });
}

// Lost ephemeral runners never come back, so their incident only falls quiet. Its queues show whether all is well.
detect::Ending ending_of(const Toll& toll, const Incident& last) {
  detect::Ending ending = toll.ending ? *toll.ending : *last.ending;
  if (ending.resolution == Resolution::window_passed && toll.endings.contains(Resolution::recovered))
    ending.resolution = Resolution::recovered;
  const std::size_t all = incidents_in(toll);
  if (all == 1) return ending;
  constexpr std::array how{"recovered", "had their jobs cancelled", "had their runners removed", "fell quiet",
                           "can no longer be seen"};
  std::vector<std::string> counts;
  counts.reserve(toll.endings.size());
  for (const auto& [resolution, count] : toll.endings)
    counts.push_back(fmt::format("{} {}", count, how.at(static_cast<std::size_t>(resolution))));
  const std::string tally = counts.size() == 1
                                ? fmt::format("{} incidents {}.", all == 2 ? "Both" : fmt::format("All {}", all),
                                              how.at(static_cast<std::size_t>(toll.endings.begin()->first)))
                                : fmt::format("Of its {} incidents, {}.", all, name_some(counts));
  ending.outcome = toll.causes_ended == 1 ? ending.outcome + " " + tally : tally;
  return ending;
}

std::string cost_of(const Toll& toll) {
  std::vector<std::string> parts;
  if (toll.failed_jobs > 0)
    parts.push_back(fmt::format("{}{} failed", toll.more_failed ? "at least " : "", count_of(toll.failed_jobs, "job")));
  if (toll.cut_off_jobs > 0)
    parts.push_back(count_of(toll.cut_off_jobs, "job was", "jobs were") + " interrupted, and may still fail");
  if (toll.peak.waiting == 1) parts.push_back("1 job waited for at least " + describe(toll.peak.longest_wait));
  if (toll.peak.waiting > 1) {
    parts.push_back(fmt::format("up to {} jobs waited at once, the longest for at least {}", toll.peak.waiting,
                                describe(toll.peak.longest_wait)));
  }
  return join(parts, "; ");
}

// It has the story's worst, and no lists.
Delivery summed_up(const std::string& id, const Thread& thread, const Incident& model) {
  const Toll& toll = thread.toll;
  Incident incident{
      .id = id,
      .finding = {.key = {toll.kind.empty() ? thread.key.kind : toll.kind, thread.key.scope, thread.key.subject},
                  .severity = toll.severity,
                  .title = toll.title,
                  .summary = toll.summary,
                  .links = model.finding.links,
                  .since = toll.since},
      .clear_since = toll.ended,
      .story = thread.story};
  return {.event = Event::resolved,
          .incident = std::move(incident),
          .story = StoryNotes{.id = thread.story, .lead = model.id, .key = thread.key}};
}

}  // namespace

std::string title_of(const Cast& cast) {
  const detect::Finding& first = first_of(cast);
  return cast.leads.size() == 1 ? first.title : fmt::format("{} in {}", trouble_of(first), count_places(cast.leads));
}

std::string summary_of(const Cast& cast) {
  const detect::Finding& first = first_of(cast);
  if (cast.leads.size() == 1) return first.summary;
  const Reach reach = reach_of(cast.leads);
  const std::string places = count_places(cast.leads);
  std::string what = fmt::format("There is the same trouble in {}, {}", places, trouble_of(first));
  if (first.key.kind == "heartbeat_lost")
    what = fmt::format("{} were lost together in {}", count_of(reach.runners, "runner"), places);
  if (std::string common = detect::common_cause_in_words(host_causes_in(cast.leads), reach.runners, places);
      !common.empty())
    what = std::move(common);
  if (first.as<detect::Starvation>()) {
    const std::string why = comes_of_what_is_out_of_our_hands(first)
                                ? fmt::format("because of {}", detect::detector_of(first.caused_by->kind)->trouble)
                                : "all with the cause " + first.cause;
    what = first.drains() ? fmt::format("{} are draining, with up to {} left", places, count_of(reach.waiting, "job"))
                          : fmt::format("{} are waiting in {}, {}", count_of(reach.waiting, "job"), places, why);
  }
  if (first.is_a_full_queue()) {
    what = fmt::format("{} have waited up to {} for busy runners in {}", count_of(reach.waiting, "job"),
                       describe(reach.longest_wait), places);
  }
  if (first.key.kind == "pool_undersized") return "Long waits are usual in " + count_of(reach.pools, "pool");
  return fmt::format("{}: {}", what, name_places(cast.leads));
}

Delivery story_so_far(const std::string& id, const Thread& thread, const Cast& cast) {
  const Incident& lead = *cast.leads.front();
  Delivery delivery{.incident = lead, .story = StoryNotes{thread.story, lead.id, cast.shown.size(), thread.key}};
  delivery.incident.id = id;
  detect::Finding& finding = delivery.incident.finding;
  finding.severity = cast.severity;
  finding.since = std::min(finding.since, thread.toll.since);
  finding.jobs.clear();
  delivery.incident.earlier_jobs.clear();
  finding.waiting.clear();
  // A queue's own summary says how far it reaches.
  if (cast.shown.size() > 1 || (cast.reach.waiting > 0 && finding.runs_on().empty()))
    delivery.story->reach = in_words(cast.reach);
  if (cast.is_read_late && cast.reach.jobs() > 0 && !delivery.story->reach.empty())
    delivery.story->reach += ", of what could be read in time";
  delivery.story->details = details_of(cast);
  if (cast.leads.size() == 1) return delivery;
  finding.title = title_of(cast);
  finding.summary = summary_of(cast);
  finding.advice = advice_for(cast);
  finding.pool = finding.impact = "";
  finding.evidence.clear();
  finding.runners.clear();
  return delivery;
}

Delivery end_of_story(const std::string& id, const Thread& thread, const Incident& last, Time now) {
  Delivery delivery = summed_up(id, thread, last);
  delivery.incident.ending = ending_of(thread.toll, last);
  delivery.incident.resolved_at = now;
  StoryNotes& notes = *delivery.story;
  notes.incidents = incidents_in(thread.toll);
  if (notes.incidents > 1) notes.reach = in_words(thread.toll.peak);
  notes.cost = cost_of(thread.toll);
  notes.stories_with_losses = {thread.toll.stories_with_losses.begin(), thread.toll.stories_with_losses.end()};
  return delivery;
}

Delivery end_by_absorption(const std::string& id, const Thread& thread, const Cast& absorber, Time now) {
  Delivery delivery = summed_up(id, thread, *absorber.leads.front());
  delivery.incident.ending = {
      Resolution::unwatched, fmt::format("It has turned out to be part of {}, and is told there.", title_of(absorber))};
  delivery.incident.resolved_at = delivery.incident.clear_since = now;
  delivery.story->is_absorbed = true;
  return delivery;
}

}  // namespace runnerwatch::alert
