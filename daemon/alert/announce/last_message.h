#pragma once

#include "alert/stories/delivery.h"
#include "alert/stories/snapshot.h"
#include "alert/stories/totals.h"

namespace runnerwatch::alert {

// One receiver's side of a story.
struct Thread {
  std::string story;
  detect::Key key;
  std::set<std::string> members;  // Incident ids, as are the silenced.
  std::set<std::string> silenced;
  Snapshot told;
  Totals totals;
  Time untold_cause_since = never;
  std::uint64_t shown = 0;  // A hash of what its first message now shows.
};

// What a receiver's last message said of an incident or a story.
struct LastMessage {
  Time at;
  int messages = 0;
  int reminders = 0;  // Since the last news.
  bool owed = false;  // A message is due as soon as one may be sent, news or not.
  Time refreshed_at = long_ago;
  std::optional<Thread> thread;  // For a story. The rest is for an incident.
  detect::Severity severity = detect::Severity::info;
  std::string cause;
  std::optional<fleet::Version> latest_version;
  std::optional<Time> deadline;
  std::vector<std::string> runners;
  std::set<HostCause> host_causes;  // That any message has named.
  std::size_t largest = 0;          // The most jobs or runners that any message has spoken of.
};

// A story as one incident with notes, for any receiver to render.

Delivery story_so_far(const std::string& id, const Thread& thread, const Story& story);
// `last` is the incident that ended last, or that left it last.
Delivery end_of_story(const std::string& id, const Thread& thread, const Incident& last, Time now);
Delivery end_by_absorption(const std::string& id, const Thread& thread, const Story& absorber, Time now);

}  // namespace runnerwatch::alert
