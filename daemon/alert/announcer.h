#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "alert/delivery.h"
#include "alert/match.h"

namespace runnerwatch::alert {

struct Timing {
  Duration group_wait = 30s;
  Duration update_every = 5min;
  Duration resolve_after = 2min;
  Duration repeat = 4h;

  bool operator==(const Timing&) const = default;
};

// What a receiver's last message said of an incident.
struct LastMessage {
  Time at;
  int messages = 0;
  detect::Severity severity = detect::Severity::info;
  std::string cause;
  std::optional<fleet::Version> latest_version;
  std::optional<Time> deadline;
  std::vector<std::string> runners;
  std::size_t largest = 0;  // The most jobs or runners that any message has spoken of.
  bool owed = false;        // A message is due as soon as one may be sent, news or not.
  Time refreshed_at = long_ago;
};

// Decides what one receiver is told, and when.
class Announcer {
 public:
  struct Options {
    std::string receiver;
    Timing timing;
    Route route;
    // For a receiver that has digests: more first messages than this go out together.
    std::optional<std::size_t> storm_above;
    // For one that forgets what it isn't told again.
    std::optional<Duration> refresh_every;
  };
  using Memory = std::map<std::string, LastMessage>;  // By incident id.

  Announcer(Options options, Memory memory);

  // The first message of each of the `unheard` was refused or taken back.
  std::vector<Delivery> announce(const std::vector<const Incident*>& open, const std::vector<Incident>& resolved,
                                 const std::set<std::string>& unheard, Time now);
  // When a first message that is being held back falls due.
  Time next_first_message(const std::vector<const Incident*>& open, Time now) const;
  void tell_again(const std::string& incident_id);

  const Memory& memory() const { return told_; }

 private:
  void find_repeats(const std::vector<const Incident*>& open, const std::set<std::string>& unheard);
  bool is_held_back(const Incident& incident) const;
  bool awaits_first_message(const Incident& incident) const;
  bool storm_is_due(const std::vector<const Incident*>& open, Time now) const;
  bool has_gathered(const Incident& incident, Time now) const;
  std::optional<Event> news_for(const Incident& incident, const LastMessage& told, Time now) const;
  Delivery deliver(Event event, const Incident& incident, Time now);

  Options options_;
  Memory told_;
  std::set<std::string> repeats_;  // Symptoms whose cause says the same, and has been told or is about to be.
};

}  // namespace runnerwatch::alert
