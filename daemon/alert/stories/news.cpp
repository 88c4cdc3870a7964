#include "alert/stories/news.h"

#include <fmt/format.h>

#include "base/collections.h"
#include "base/text.h"
#include "detect/describe.h"
#include "detect/detector.h"

namespace runnerwatch::alert {
namespace {

constexpr std::size_t growth_that_is_news = 3;
const std::string has_spread = "several";
const std::string blow = "blow ";
const std::string has_a_dead_pool = "dead pool";

// As a cause by itself, or as a symptom, which is new again if it outlasts what explained it.
std::string cause_of(const detect::Finding& finding, bool as_symptom) {
  const auto deadline = finding.deadline();
  return fmt::format("{} {} {}{}", finding.key.kind, finding.sort(), deadline ? iso_time(*deadline) : "",
                     as_symptom ? " as a symptom" : "");
}

std::string cause_of(const detect::RunnerCause& shown) { return fmt::format("machine {}", name_of(shown.cause)); }

// A busy afternoon fills one queue after another, which is no news.
bool has_several_roots(const Cast& cast) {
  return cast.leads.size() > 1 && cast.leads.front()->caused_by.empty() &&
         !cast.leads.front()->finding.is_a_full_queue();
}

bool is_a_dead_pool(const Incident* incident) {
  const auto* loss = incident->finding.as<detect::HeartbeatLoss>();
  return loss && loss->pool_is_down;
}

// A pool that has lost its last runner, or many more. In a story of several, that is news only if it came later.
std::string blow_to(const Incident& incident, const Cast& cast, const Thread& thread) {
  const detect::Finding& finding = incident.finding;
  const auto* loss = finding.as<detect::HeartbeatLoss>();
  const bool is_one_of_several = cast.leads.size() > 1 || thread.causes.contains(has_spread);
  if (!loss || finding.churns() || (is_one_of_several && loss->latest_loss <= incident.opened_at)) return "";
  if (loss->pool_is_down) return blow + incident.id + " down";
  return is_one_of_several && finding.severity == detect::Severity::critical ? blow + incident.id : "";
}

std::string sentence_on_new_cause(const Incident& incident, const Cast& cast, const Thread& thread) {
  const detect::Finding& finding = incident.finding;
  if (!holds(cast.leads, &incident))
    return fmt::format("There is another cause. {}. {}", finding.summary, finding.advice);
  if (thread.causes.contains(cause_of(finding, true)))
    return finding.cause == "all_offline" ? "Its runners are offline again."
                                          : "What was behind it is over, but this goes on.";
  if (finding.key.kind == thread.toll.kind && detect::detector_of(finding.key.kind)->is_out_of_our_hands)
    return "It is now holding up jobs here.";
  // Kinds are listed after those that may cause them.
  if (detect::detector_of(finding.key.kind) > detect::detector_of(thread.toll.kind) && incident.caused_by.empty())
    return "What was behind it is over, but this goes on.";
  return finding.key.kind == thread.key.kind && thread.toll.causes_ended == 0 ? "Its cause has changed."
                                                                              : "Its cause is now known.";
}

std::optional<std::string> news_from_machines(const Cast& cast, const Thread& thread) {
  for (const Incident* incident : cast.causes) {
    for (const detect::RunnerCause& shown : incident->finding.host_causes) {
      if (!thread.causes.contains(cause_of(shown)))
        return fmt::format("The machine of {} shows {}. {}", detect::short_name(shown.runner), name_of(shown.cause),
                           shown.detail);
    }
  }
  return std::nullopt;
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
  if (cast.severity <= told.thread->severity)
    return fmt::format("It had eased, and is {} again.", name_of(cast.severity));
  return fmt::format("It has risen from {} to {}.", name_of(told.severity), name_of(cast.severity));
}

std::optional<std::string> new_cause_in(const Cast& cast, const LastMessage& told, bool may_repeat) {
  const std::set<std::string>& known = told.thread->causes;
  for (const Incident* incident : cast.causes) {
    const detect::Finding& finding = incident->finding;
    const bool is_known = known.contains(cause_of(finding, false)) ||
                          (!incident->caused_by.empty() && known.contains(cause_of(finding, true)));
    if (is_known || finding.cause == "unknown" || finding.drains()) continue;
    return sentence_on_new_cause(*incident, cast, *told.thread);
  }
  if (cast.causes.empty()) return std::nullopt;
  if (auto shown = news_from_machines(cast, *told.thread)) return shown;
  if (has_several_roots(cast) && !known.contains(has_spread)) return "It has spread.";
  if (const auto dead = std::ranges::find_if(cast.leads, is_a_dead_pool);
      dead != cast.leads.end() && has_several_roots(cast) && !known.contains(has_a_dead_pool))
    return fmt::format("{} has no runner left.", detect::pool_in_words((*dead)->finding));
  // When pool after pool is hit again, that is told no more often than growth is.
  const bool has_had_one = std::ranges::any_of(known, [](const std::string& each) { return each.starts_with(blow); });
  for (const Incident* incident : cast.leads) {
    const std::string latest = blow_to(*incident, cast, *told.thread);
    if (latest.empty() || known.contains(latest) || (cast.leads.size() > 1 && has_had_one && !may_repeat)) continue;
    return fmt::format("{} has {}.", detect::pool_in_words(incident->finding),
                       latest.ends_with("down") ? "no runner left" : "lost more runners");
  }
  if (names_other_runners(cast, told)) return "It is now about other runners.";
  return std::nullopt;
}

std::optional<std::string> growth_in(const Cast& cast, const LastMessage& told) {
  if (cast.causes.empty() || cast.leads.front()->finding.drains() || cast.leads.front()->finding.is_a_full_queue() ||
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
  for (const Incident* incident : cast.shown) {
    for (const detect::RunnerCause& shown : incident->finding.host_causes) thread.causes.insert(cause_of(shown));
  }
  if (has_several_roots(cast)) thread.causes.insert(has_spread);
  if (std::ranges::any_of(cast.leads, is_a_dead_pool)) thread.causes.insert(has_a_dead_pool);
  for (const Incident* incident : cast.leads) {
    if (const std::string latest = blow_to(*incident, cast, thread); !latest.empty()) thread.causes.insert(latest);
  }
  thread.severity = cast.severity;
}

void lower_the_bar(LastMessage& told, const Cast& cast) {
  told.severity = std::min(told.severity, cast.severity);
  if (cast.leads.front()->finding.churns()) return;
  Thread& thread = *told.thread;
  thread.reach.runners = std::min(thread.reach.runners, cast.reach.runners);
  for (const Incident* incident : cast.leads) {
    const auto* loss = incident->finding.as<detect::HeartbeatLoss>();
    if (loss && !loss->pool_is_down) thread.causes.erase(blow + incident->id + " down");
  }
}

}  // namespace runnerwatch::alert
