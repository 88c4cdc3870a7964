#include "alert/news.h"

#include <fmt/format.h>

#include "base/text.h"
#include "detect/detector.h"

namespace runnerwatch::alert {
namespace {

constexpr std::size_t growth_that_is_news = 3;
const std::string has_spread = "several";
const std::string pool_is_down = "pool is down";

// As a cause by itself, or as a symptom, which is new again if it outlasts what explained it.
std::string cause_of(const detect::Finding& finding, bool as_symptom) {
  const auto deadline = finding.deadline();
  return fmt::format("{} {} {}{}", finding.key.kind, finding.cause, deadline ? iso_time(*deadline) : "",
                     as_symptom ? " as a symptom" : "");
}

bool has_several_roots(const Cast& cast) { return cast.leads.size() > 1 && cast.leads.front()->caused_by.empty(); }

bool is_one_pool_down(const Cast& cast) {
  const auto* loss = cast.leads.front()->finding.as<detect::HeartbeatLoss>();
  return cast.leads.size() == 1 && loss && loss->pool_is_down;
}

bool names_other_runners(const Cast& cast, const LastMessage& told) {
  const detect::Finding& finding = cast.leads.front()->finding;
  const auto is_named = [&](const std::string& runner) { return finding.names(runner); };
  return cast.leads.size() == 1 && finding.key == told.thread->key && !finding.churns() && !finding.runners.empty() &&
         !told.runners.empty() && std::ranges::none_of(told.runners, is_named);
}

}  // namespace

std::optional<std::string> rise_in(const Cast& cast, const LastMessage& told) {
  if (cast.severity <= told.severity) return std::nullopt;
  return fmt::format("It has risen from {} to {}.", name_of(told.severity), name_of(cast.severity));
}

std::optional<std::string> new_cause_in(const Cast& cast, const LastMessage& told) {
  const std::set<std::string>& known = told.thread->causes;
  for (const Incident* incident : cast.causes) {
    const detect::Finding& finding = incident->finding;
    const bool is_known = known.contains(cause_of(finding, false)) ||
                          (!incident->caused_by.empty() && known.contains(cause_of(finding, true)));
    if (is_known || finding.cause == "unknown" || finding.drains()) continue;
    if (std::ranges::find(cast.leads, incident) != cast.leads.end()) return "More is now known of its cause.";
    return fmt::format("There is another cause. {}. {}", finding.summary, finding.advice);
  }
  if (cast.causes.empty()) return std::nullopt;
  if (has_several_roots(cast) && !known.contains(has_spread)) return "It has spread.";
  if (is_one_pool_down(cast) && !known.contains(pool_is_down) && !known.contains(has_spread))
    return "The pool has no runner left.";
  if (names_other_runners(cast, told)) return "It is now about other runners.";
  return std::nullopt;
}

std::optional<std::string> growth_in(const Cast& cast, const LastMessage& told) {
  if (cast.causes.empty() || cast.leads.front()->finding.drains() ||
      detect::detector_of(cast.leads.front()->finding.key.kind)->is_out_of_our_hands)
    return std::nullopt;
  const Reach& before = told.thread->reach;
  std::vector<std::string> grown;
  const auto compare = [&](std::size_t then, std::size_t now, std::string_view noun) {
    if (now >= growth_that_is_news * std::max<std::size_t>(then, 1))
      grown.push_back(fmt::format("from {} to {}", then, count_of(now, noun)));
  };
  compare(before.pools, cast.reach.pools, "pool");
  compare(before.runners, cast.reach.runners, "runner");
  compare(before.queues, cast.reach.queues, "queue");
  // A wait is no trouble until it is overdue.
  compare(before.jobs(), cast.reach.has_overdue_job ? cast.reach.jobs() : cast.reach.interrupted, "job");
  if (grown.empty()) return std::nullopt;
  return fmt::format("It has grown {}.", name_some(grown));
}

void note_what_was_told(Thread& thread, const Cast& cast) {
  thread.reach = cast.reach;
  thread.untold_cause_since = never;
  for (const Incident* incident : cast.shown) {
    if (!incident->caused_by.empty()) thread.causes.erase(cause_of(incident->finding, false));
  }
  for (const Incident* incident : cast.shown)
    thread.causes.insert(cause_of(incident->finding, !incident->caused_by.empty()));
  if (has_several_roots(cast)) thread.causes.insert(has_spread);
  if (is_one_pool_down(cast)) thread.causes.insert(pool_is_down);
}

void lower_the_bar(LastMessage& told, const Cast& cast) {
  told.severity = std::min(told.severity, cast.severity);
  if (cast.leads.front()->finding.churns()) return;
  Thread& thread = *told.thread;
  thread.reach.runners = std::min(thread.reach.runners, cast.reach.runners);
  if (cast.is_audible && !is_one_pool_down(cast)) thread.causes.erase(pool_is_down);
}

}  // namespace runnerwatch::alert
