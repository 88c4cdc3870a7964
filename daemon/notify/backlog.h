#pragma once

#include "notify/receiver.h"

namespace runnerwatch::notify {

// What one receiver has yet to be sent. It outlasts a restart.
struct Backlog {
  static constexpr std::size_t most_entries = 5000;

  struct Entry {
    alert::Delivery delivery;
    bool attempted = false;     // So it may have arrived.
    std::uint64_t edition = 0;  // Changes with `delivery`, which is too much to compare at each save.
    int failures = 0;
    Time not_before = long_ago;
    bool in_flight = false;
  };

  using Queue = std::map<std::int64_t, Entry>;
  // Brings a delivery up to date, and returns whether it is still worth sending.
  using Reviser = std::function<bool(alert::Delivery&)>;

  Queue queue;                                     // In the order of sending.
  std::map<std::string, Notes> notes;              // By incident id.
  std::set<std::string> unheard;                   // Incidents whose first message was refused or taken back.
  std::map<detect::Key, alert::Delivery> refused;  // The latest of the later ones, kept for when the cause is mended.
  std::string destination;
  Time summarised_at = never;  // Or when summaries were first asked for.

  // After `queue` has been filled from outside.
  void index();
  // A receiver that was down needs the present state, so news replaces what of the same incident still waits.
  void add(alert::Delivery delivery, const SendingRules& rules);
  // Just before they are sent. One that may no longer change can still be dropped.
  void revise(const std::vector<std::int64_t>& numbers, const SendingRules& rules, const Reviser& reviser);
  // Past `most_entries`, drops the oldest incident that began and ended unheard. Returns how many entries that was.
  std::size_t shed();
  // Takes out the entries that were delivered or refused together.
  void settle(const std::vector<std::int64_t>& numbers, bool delivered, const SendingRules& rules);

  // Takes back the news that still waits of an incident that is now silenced. Returns whether there was any.
  bool withdraw(const std::string& incident_id, const SendingRules& rules);
  void queue_refused_again(Time now, const SendingRules& rules);
  // To new listeners, the incidents that the old ones were told of are new.
  void redirect(const std::string& to, const std::vector<std::string>& told);

 private:
  bool folds_into(Queue::iterator entry, alert::Delivery& delivery, const SendingRules& rules);
  bool has_entry_for(const std::string& incident_id) const { return numbers_.contains(incident_id); }
  std::set<std::int64_t> numbers_of(const std::string& incident_id) const;
  alert::Delivery take_out(std::int64_t number);
  void note_refusal(const std::string& incident_id, const SendingRules& rules);

  std::map<std::string, std::set<std::int64_t>> numbers_;  // Of each incident's entries.
  std::uint64_t editions_ = 0;
};

}  // namespace runnerwatch::notify
