#include "core/buttons.h"

namespace runnerwatch::core {
namespace {

constexpr Duration length_of_a_silence = 2h;

std::string silence_story(Monitor& monitor, const std::string& story, const std::string& by, Time now) {
  for (const auto& [_, silence] : monitor.book().memory().silences) {
    if (silence.story == story && silence.starts <= now)
      return fmt::format("It is silenced already, until {}.", readable_time(silence.ends));
  }
  monitor.add_silence(
      {.reason = "working on it", .starts = now, .ends = now + length_of_a_silence, .story = story, .by = by}, now);
  return "It is silenced for 2 hours, unless it gets worse.";
}

std::string ask_actor(Monitor& monitor, const actions::Request& request, Time now) try {
  const auto asked = monitor.ask_for(request, now);
  if (asked.size() == 1 && asked.front()->is_over) return asked.front()->detail;
  return "It is asked for, and may yet be refused. The console's Actions shows how it ends.";
} catch (const actions::BadRequest& error) {
  return fmt::format("Nothing was done: {}.", error.what());
}

std::string drain_named(Monitor& monitor, const alert::Incident& lead, const std::string& runner, const std::string& by,
                        Time now) {
  if (monitor.fleet().drain_of(runner)) return runner + " is out of service already.";
  const auto names_it = [&](const alert::Incident* incident) {
    return incident->story == lead.story && incident->finding.names(runner);
  };
  if (std::ranges::none_of(monitor.incidents(), names_it))
    return runner + " is no longer part of this story, so nothing was done.";
  return ask_actor(monitor, {.kind = actions::Kind::drain, .by = by, .runner = runner, .reason = lead.finding.title},
                   now);
}

}  // namespace

std::string take_press(Monitor& monitor, const notify::Press& press, const std::vector<std::string>& operators,
                       Time now) {
  if (!holds(operators, press.user_id))
    return fmt::format("Only this receiver's operators may press. Your user id is {}.", shorten(press.user_id, 40));
  const std::string by = printable(shorten(press.user_name.empty() ? press.user_id : press.user_name, 64)) + " (Slack)";
  // An empty one would name every incident that has none.
  if (press.story.empty()) return "That is not one of runnerwatch's buttons.";
  if (press.button == "rerun")
    return ask_actor(monitor, {.kind = actions::Kind::rerun, .by = by, .story = press.story}, now);

  const alert::Incident* lead = find_by_id_or_story(monitor.incidents(), press.story);
  if (!lead) return "That story has ended, so nothing was done.";
  if (press.button == "silence") return silence_story(monitor, lead->story, by, now);
  if (press.button == "drain") return drain_named(monitor, *lead, press.runner, by, now);
  if (press.button != "ack") return "That is not one of runnerwatch's buttons.";
  return fmt::format("It is acknowledged by {}, and sends no reminder for a day, unless it gets worse.",
                     monitor.acknowledge(lead->id, by, now)->acknowledged->by);
}

}  // namespace runnerwatch::core
