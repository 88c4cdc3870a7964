#pragma once

#include <deque>

#include "alert/announce/last_message.h"

namespace runnerwatch::alert {

// Decides what one receiver is told, and when.
class Announcer {
 public:
  struct Options {
    std::string receiver;
    Timing timing;
    Route route;
    // For a receiver that has digests: more first messages than this go out together.
    std::optional<std::size_t> digest_above;
    // For one that forgets what it isn't told again.
    std::optional<Duration> refresh_every;
    bool edits_first_message = false;
    bool holds_open = false;  // It shows an alert until it is told of its end.
    Time started;             // Of the daemon.
  };
  // By the id of the incident, or of the one that a story's first message led with.
  using Memory = std::map<std::string, LastMessage>;

  struct Announcement {
    std::vector<Delivery> deliveries;
    std::vector<std::string> silenced;  // What still waits of these is to be taken back.
    Time next = never;                  // When a message that is being held back falls due.
  };

  Announcer(Options options, Memory memory) : options_(std::move(options)), told_(std::move(memory)) {}
  virtual ~Announcer() = default;

  virtual Announcement announce(const Incidents& open, const Incidents& resolved, Time now) = 0;
  // Brings a delivery that has had to wait up to date. Returns false if it is no longer worth sending.
  bool revise(Delivery& delivery, const Incidents& open);
  void tell_again(const std::string& id);

  const Memory& memory() const { return told_; }

 protected:
  // As the receiver is to see it. It holds until `forget_views`.
  const Incident& view_of(const Incident& incident);
  void forget_views() { views_.clear(); }
  bool is_time_to_remind(const Incident& incident, const LastMessage& told, Time now) const;
  // Gives the delivery its id, and notes when it was sent.
  Delivery note_as_told(Delivery delivery, Time now);

  Options options_;
  Memory told_;

 private:
  // What a message under that id would say now; nothing if it has ended.
  virtual std::optional<Delivery> present_state(const std::string& id, const Incidents& open) = 0;

  std::deque<Incident> views_;
};

// For programs: every incident, and each change of it.
std::unique_ptr<Announcer> incident_announcer(Announcer::Options options, Announcer::Memory memory);
// For people: every story, and only its news.
std::unique_ptr<Announcer> story_announcer(Announcer::Options options, Announcer::Memory memory);

}  // namespace runnerwatch::alert
