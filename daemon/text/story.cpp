#include "text/story.h"

#include <fmt/format.h>

#include "detect/parts.h"
#include "text/finding.h"
#include "text/phrases.h"

namespace runnerwatch::text {
namespace {

using alert::Incident;
using alert::Incidents;
using alert::Reach;
using alert::Story;
using alert::Totals;
using detect::Resolution;

constexpr std::size_t details_of_a_kind = 4;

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
    std::string name = subject.empty() ? scope : short_name(subject);
    if (subject == incident->finding.pool && !subject.empty()) name = pool_in_words(incident->finding);
    if (scopes_differ && !subject.empty()) name += " of " + scope;
    names.push_back(std::move(name));
  }
  return name_some(names, 3);
}

std::vector<detect::RunnerCause> host_causes_in(const Incidents& alike) {
  std::vector<detect::RunnerCause> causes;
  for (const Incident* incident : alike) std::ranges::copy(incident->finding.host_causes, std::back_inserter(causes));
  return causes;
}

using alert::News;

std::string growth_in_words(const std::vector<News::Growth>& growth) {
  constexpr std::array nouns{"pool", "runner", "queue", "job"};
  const auto parts = list_of(growth, [&](const News::Growth& each) {
    return fmt::format("from {} to {}", each.from, count_of(each.to, nouns.at(static_cast<std::size_t>(each.of))));
  });
  return fmt::format("It has grown {}.", name_some(parts));
}

std::string sentence_on(const News& news, const alert::Story& story) {
  using enum News::Reason;
  const auto named = std::ranges::find(story.shown, news.incident, &alert::Incident::id);
  const alert::WordedFinding& finding = named == story.shown.end() ? story.lead() : (*named)->finding;
  switch (news.reason) {
    case severity_rose:
      return fmt::format("It has risen from {} to {}.", name_of(news.rose_from), name_of(story.severity));
    case relapsed: return fmt::format("It had eased, and is {} again.", name_of(story.severity));
    case grown: return growth_in_words(news.growth);
    case another_cause: return fmt::format("There is another cause. {}. {}", finding.summary, finding.advice);
    case outlasted_its_cause:
      return finding.cause == "all_offline" ? "Its runners are offline again."
                                            : "What was behind it is over, but this goes on.";
    case now_holds_up_jobs: return "It is now holding up jobs here.";
    case cause_changed: return "Its cause has changed.";
    case cause_found: return "Its cause is now known.";
    case spread: return "It has spread.";
    case pool_died: return pool_in_words(finding) + " has no runner left.";
    case pool_lost_more: return pool_in_words(finding) + " has lost more runners.";
    case other_runners:
      return detect::detector_of(finding.key.kind)->takes_the_blame ? "Another runner stands out."
                                                                    : "It is now about other runners.";
    case machine_shows_why: break;
  }
  const auto shown = std::ranges::find(finding.host_causes, news.machine_cause, &detect::RunnerCause::cause);
  return fmt::format("The machine of {} shows {}. {}", short_name(shown->runner), name_of(shown->cause), shown->detail);
}

}  // namespace

std::string title_of(const Story& story) {
  const alert::WordedFinding& first = story.lead();
  return story.leads.size() == 1 ? first.title
                                 : fmt::format("{} in {}", trouble_of(first.key.kind), count_places(story.leads));
}

std::string summary_of(const Story& story) {
  const alert::WordedFinding& first = story.lead();
  if (story.leads.size() == 1) return first.summary;
  const Reach reach = alert::reach_of(story.leads);
  const std::string places = count_places(story.leads);
  std::string what = fmt::format("There is the same trouble in {}, {}", places, trouble_of(first.key.kind));
  if (first.key.kind == "heartbeat_lost")
    what = fmt::format("{} were lost together in {}", count_of(reach.runners, "runner"), places);
  if (std::string common = common_cause_in_words(host_causes_in(story.leads), reach.runners, places); !common.empty())
    what = std::move(common);
  if (first.is_of_a_queue()) {
    const std::string why = first.comes_of_githubs_outage()
                                ? fmt::format("because of {}", trouble_of(first.caused_by->kind))
                                : "all with the cause " + first.cause;
    what = first.is_a_draining_queue()
               ? fmt::format("{} are draining, with up to {} left", places, count_of(reach.waiting, "job"))
               : fmt::format("{} are waiting in {}, {}", count_of(reach.waiting, "job"), places, why);
  }
  if (first.is_a_full_queue()) {
    what = fmt::format("{} have waited up to {} for busy runners in {}", count_of(reach.waiting, "job"),
                       describe(reach.longest_wait), places);
  }
  if (first.key.kind == "pool_undersized") return "Long waits are usual in " + count_of(reach.pools, "pool");
  return fmt::format("{}: {}", what, name_places(story.leads));
}

// A few of each kind and cause, so that a flood of one hides no other.
std::vector<std::string> details_of(const Story& story) {
  std::vector<Incidents> groups;
  for (const Incident* incident : story.shown) {
    if (story.leads.size() == 1 && incident == story.leads.front()) continue;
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
      lines.push_back(fmt::format("And {} in {} more.", trouble_of(rest.front()->finding.key.kind), rest.size()));
  }
  return lines;
}

std::string advice_for(const Story& story) {
  const alert::WordedFinding& first = story.lead();
  if (story.leads.size() == 1 || first.key.kind != "heartbeat_lost") return first.advice;
  if (const auto cause = detect::common_cause(host_causes_in(story.leads), alert::reach_of(story.leads).runners))
    return std::string(remedy_for(*cause));
  return "Look first at what these pools share: the network, a cluster, power, or a rollout. Then, pool by pool: " +
         first.advice;
}

// Lost ephemeral runners never come back, so their incident only falls quiet. Its queues show whether all is well.
alert::WordedEnding ending_of(const Totals& totals, const Incident& last) {
  alert::WordedEnding ending = totals.ending ? *totals.ending : *last.ending;
  if (ending.resolution == Resolution::window_passed && totals.endings.contains(Resolution::recovered))
    ending.resolution = Resolution::recovered;
  const std::size_t all = totals.incidents();
  if (all == 1 || ending.why == detect::Ending::Why::out_of_service) return ending;
  constexpr std::array how{"recovered", "had their jobs cancelled", "had their runners removed", "fell quiet",
                           "can no longer be seen"};
  std::vector<std::string> counts;
  counts.reserve(totals.endings.size());
  for (const auto& [resolution, count] : totals.endings)
    counts.push_back(fmt::format("{} {}", count, how.at(static_cast<std::size_t>(resolution))));
  const std::string tally = counts.size() == 1
                                ? fmt::format("{} incidents {}.", all == 2 ? "Both" : fmt::format("All {}", all),
                                              how.at(static_cast<std::size_t>(totals.endings.begin()->first)))
                                : fmt::format("Of its {} incidents, {}.", all, name_some(counts));
  ending.outcome = totals.causes_ended == 1 ? ending.outcome + " " + tally : tally;
  return ending;
}

std::string cost_of(const Totals& totals) {
  std::vector<std::string> parts;
  if (totals.failed_jobs > 0)
    parts.push_back(
        fmt::format("{}{} failed", totals.more_failed ? "at least " : "", count_of(totals.failed_jobs, "job")));
  if (totals.cut_off_jobs > 0)
    parts.push_back(count_of(totals.cut_off_jobs, "job was", "jobs were") + " interrupted, and may still fail");
  if (totals.peak.waiting == 1) parts.push_back("1 job waited for at least " + describe(totals.peak.longest_wait));
  if (totals.peak.waiting > 1) {
    parts.push_back(fmt::format("up to {} jobs waited at once, the longest for at least {}", totals.peak.waiting,
                                describe(totals.peak.longest_wait)));
  }
  return join(parts, "; ");
}

std::string in_words(const alert::Reach& reach) {
  std::vector<std::string> parts;
  if (reach.pools > 0) parts.push_back(count_of(reach.pools, "pool"));
  if (reach.pools == 0 && reach.queues > 0) parts.push_back(count_of(reach.queues, "queue"));
  if (reach.runners > 0) parts.push_back(count_of(reach.runners, "runner"));
  if (reach.interrupted > 0) parts.push_back(count_of(reach.interrupted, "interrupted job"));
  if (reach.waiting > 0) parts.push_back(count_of(reach.waiting, "waiting job"));
  if (reach.repos > 0) parts.push_back(count_of(reach.repos, "repository", "repositories"));
  return name_some(parts);
}

std::string reach_of(const Story& story) {
  if (story.shown.size() == 1 && (story.reach.waiting == 0 || story.lead().is_of_a_queue())) return "";
  const bool may_be_more = story.is_read_late && story.reach.jobs() > 0;
  return in_words(story.reach) + (may_be_more ? ", of what could be read in time" : "");
}

alert::WordedEnding ending_as_part_of(const Story& absorber) {
  return {{Resolution::unwatched},
          fmt::format("It has turned out to be part of {}, and is told there.", title_of(absorber))};
}

std::string in_words(const std::vector<News>& news, const alert::Story& story) {
  return join(list_of(news, [&](const News& each) { return sentence_on(each, story); }), " ");
}

}  // namespace runnerwatch::text
