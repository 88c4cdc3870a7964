#pragma once

#include "alert/announce/announcer.h"
#include "core/options.h"
#include "core/timeline.h"
#include "notify/outbox.h"

namespace runnerwatch::core {

// Every receiver, with what it has been told and what it has yet to be sent.
class Dispatcher {
 public:
  struct Destination {
    std::string receiver;
    std::unique_ptr<alert::Announcer> announcer;
    std::shared_ptr<notify::Outbox> outbox;
    bool wants_summary = false;
  };

  struct Memory {
    alert::Announcer::Memory told;
    notify::Backlog backlog;
  };

  // Of all the instances of one receiver.
  struct Summary {
    notify::Outbox::Tally tally;
    std::size_t pending = 0;
  };

  Dispatcher(const Options& options, std::map<std::string, Memory> stored, Time started);

  // A receiver is known by its name. One that is gone takes its backlog along.
  void reconfigure(const Options& options);

  // Returns when it must next be called, at the latest.
  Time announce(const alert::Incidents& open, const alert::Incidents& resolved, Time now);
  void advance(Time now, const alert::IncidentBook& book, notify::Outgoing& outgoing);
  // From Monday at 08:00 UTC, until it has been sent one.
  bool is_owed_a_summary(Time now) const;
  void send_summary(const alert::Delivery& summary, Time now);
  Time next_wake() const;
  // Whether there is something new to store since the last call.
  bool take_changed();
  // Those that were delivered or given up on since the last call, for the timelines.
  std::vector<TimelineEntry> take_messages(Time now);

  // By the receiver's name and instance.
  const std::map<std::string, Destination>& all() const { return destinations_; }
  std::map<std::string, Summary> summaries() const;
  bool sending() const;

 private:
  std::shared_ptr<notify::Outbox> make_outbox(const std::string& receiver, notify::Backlog backlog,
                                              const Options& options) const;

  std::shared_ptr<std::vector<TimelineEntry>> messages_ = std::make_shared<std::vector<TimelineEntry>>();
  std::map<std::string, Destination> destinations_;
  Time started_;
  Time announced_at_ = never;
};

}  // namespace runnerwatch::core
