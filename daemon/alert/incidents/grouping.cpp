#include "alert/incidents/incident_book.h"
#include "base/groups.h"

namespace runnerwatch::alert {
namespace {

using detect::Finding;

// A long list of runners is read every two and a half intervals, so deaths in one moment can be dated that far apart.
constexpr int intervals_that_count_as_together = 3;

Time onset_of(const Incident* incident) {
  return std::max(incident->finding.onset.value_or(incident->finding.since), incident->left_a_story_at);
}

// A queue shows a fault only from its next job on.
Duration longest_gap(const Finding& finding, const fleet::Policy& policy) {
  const Duration gap = intervals_that_count_as_together * policy.interval;
  const bool awaits_a_job = finding.is_of_a_queue() && !finding.may_be_a_typo();
  return awaits_a_job ? std::max(gap, policy.detect.queue_wait / 2) : gap;
}

// Each began soon after the one before it.
void join_up(std::span<Incident* const> chain, Time told_before) {
  const auto is_told = [&](const Incident* incident) { return news_since(*incident) < told_before; };
  std::vector<Incident*> untold;
  const Incident* latest_told = nullptr;
  for (Incident* incident : chain) {
    if (is_told(incident)) {
      latest_told = incident;
    } else {
      untold.push_back(incident);
    }
  }
  if (untold.empty()) return;
  // Joining what has been told may bring no message, so it takes a third to show that this is no fault of its own.
  const bool joins_the_told = latest_told && chain.size() >= 3 && !latest_told->finding.may_be_a_typo();
  // Queues and ephemeral runners have their troubles all day, and two of those can coincide.
  const bool churns = std::ranges::any_of(untold, [](const Incident* incident) { return incident->finding.churns(); });
  if (!joins_the_told && untold.size() < (churns ? 3U : 2U)) return;
  const std::string story = (joins_the_told ? latest_told : std::ranges::min(untold, {}, &Incident::opened_at))->story;
  for (Incident* incident : untold) incident->story = story;
}

void join_the_alike(std::vector<Incident*>& alike, const fleet::Policy& policy, Time told_before) {
  std::ranges::stable_sort(alike, {}, onset_of);
  const Duration gap = longest_gap(alike.front()->finding, policy);
  auto first = alike.begin();
  for (auto next = first + 1;; ++next) {
    if (next != alike.end() && onset_of(*next) - onset_of(*(next - 1)) <= gap) continue;
    join_up({first, next}, told_before);
    if (next == alike.end()) return;
    first = next;
  }
}

// However far apart they began.
void join_queues_of_the_same_runners(std::vector<Incident*>& queues) {
  std::ranges::stable_sort(queues, {}, [](const Incident* incident) { return news_since(*incident); });
  Groups groups(queues.size());
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> first_with;
  for (std::size_t n = 0; n < queues.size(); ++n) {
    for (const detect::RunnerRef& runner : queues[n]->finding.runners)
      groups.join(first_with.try_emplace({runner.list, runner.name}, n).first->second, n);
  }
  for (std::size_t n = 0; n < queues.size(); ++n) queues[n]->story = queues[groups.first_of(n)]->story;
}

// A cause that is found later takes the id of the story that its symptoms began, if all of that goes with it.
void join_symptoms_to_causes(const std::vector<Incident*>& open, Time told_before) {
  std::map<std::string_view, const Incident*> by_id;
  for (const Incident* incident : open) by_id[incident->id] = incident;
  std::vector<std::string> of_cause;
  std::map<std::string, std::set<std::string>> goes_to;
  std::map<std::string, Time> told_since;
  for (const Incident* incident : open) {
    // No chain of causes is longer than the list of kinds, unless the state is damaged.
    const Incident* root = incident;
    for (std::size_t steps = 0; by_id.contains(root->caused_by) && steps < detect::detectors().size(); ++steps)
      root = by_id.at(root->caused_by);
    goes_to[incident->story].insert(of_cause.emplace_back(root->story));
    if (news_since(*incident) >= told_before) continue;
    Time& since = told_since.try_emplace(incident->story, never).first->second;
    since = std::min(since, news_since(*incident));
  }
  std::map<std::string, std::string> renamed;
  for (const auto& [story, since] : told_since) {
    const std::set<std::string>& next = goes_to.at(story);
    if (next.size() > 1 || told_since.contains(*next.begin())) continue;
    std::string& oldest = renamed.try_emplace(*next.begin(), story).first->second;
    if (since < told_since.at(oldest)) oldest = story;
  }
  for (std::size_t n = 0; n < open.size(); ++n)
    open[n]->story = renamed.contains(of_cause[n]) ? renamed.at(of_cause[n]) : of_cause[n];
}

}  // namespace

void assign_stories(const std::vector<Incident*>& open, const fleet::Policy& policy, Duration group_wait, Time now) {
  using Likeness = std::tuple<std::string_view, std::string_view, bool, bool>;
  std::map<Likeness, std::vector<Incident*>> roots;
  std::map<Likeness, std::vector<Incident*>> queues;
  for (Incident* incident : open) {
    const Finding& finding = incident->finding;
    if (!incident->caused_by.empty()) continue;
    const Likeness likeness{finding.key.kind, finding.sort(), finding.may_be_a_typo(), finding.is_usual_congestion()};
    if (!is_clearing(*incident)) roots[likeness].push_back(incident);
    if (finding.is_of_a_queue()) queues[likeness].push_back(incident);
  }
  for (auto& [_, alike] : queues) join_queues_of_the_same_runners(alike);
  for (auto& [_, alike] : roots) join_the_alike(alike, policy, now - group_wait);
  join_symptoms_to_causes(open, now - group_wait);
}

}  // namespace runnerwatch::alert
