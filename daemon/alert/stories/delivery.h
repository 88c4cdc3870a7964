#pragma once

#include "alert/incidents/incident.h"
#include "base/enums.h"

namespace runnerwatch::alert {

// A `refresh` tells nobody anything. It brings what a receiver shows of an incident up to date.
BOOST_DEFINE_ENUM_CLASS(Event, firing, updated, reminder, refresh, resolved, summary)

// Why a story is told again.
struct NewsInWords {
  std::string text;
  bool is_of_its_cause = false;
};

// What a message about a story has beyond its `incident`, which is made up to stand for all of the story's.
struct StoryNotes {
  std::string id;
  std::string lead;  // The id of the incident that it leads with.
  std::size_t incidents = 1;
  detect::Key key;  // That of its first message.
  NewsInWords news;
  std::string reach;
  std::vector<std::string> details;
  std::string cost;                              // At its end.
  std::size_t lost_jobs = 0;                     // Likewise. 0 if there are more than its incidents could name.
  std::vector<std::string> stories_with_losses;  // With those that turned out to be part of it.
  std::vector<std::string> repos;                // The globs of the receiver's route.
  bool is_late = false;                          // It ended before its first message could be delivered.
  bool is_absorbed = false;                      // It ends because another story has turned out to include it.
  bool has_losses = false;                       // While it lasts. Not stored.
};

struct Delivery {
  std::string id;
  Event event = Event::firing;
  Incident incident;  // As it was then.
  bool severity_rose = false;
  std::optional<StoryNotes> story;
  Time made_at = long_ago;
};

// It stays the same from the first message to the last.
const detect::Key& key_of(const Delivery& delivery);
inline bool has_details(const Delivery& delivery) { return delivery.story && !delivery.story->details.empty(); }

// What webhooks and commands are given.
boost::json::object to_json(const Delivery& delivery);

}  // namespace runnerwatch::alert
