#pragma once

#include "notify/backlog.h"

namespace runnerwatch::notify {

struct Outgoing {
  std::vector<http::Call> requests;
  std::vector<Command> commands;
};

// Sends one receiver's backlog in order, and tries each delivery again until it is taken or refused.
class Outbox : public std::enable_shared_from_this<Outbox> {
 public:
  struct Tally {
    std::uint64_t delivered = 0;
    std::uint64_t failed_attempts = 0;
    std::uint64_t dropped = 0;
    std::string error;  // Why the last attempt failed; empty if it didn't.
  };
  // Called for each attempt, before the tally changes.
  using Observer = std::function<void(const Batch&, const Outcome&, const Tally&)>;

  Outbox(Backlog backlog, Observer observer);

  // Must come before all else. What waits or was refused is tried at once. In a dry run all counts as delivered.
  void send_to(std::shared_ptr<Receiver> receiver, const std::vector<std::string>& told, bool dry_run);

  // Returns true when the backlog first overflows, and again only after it has been emptied.
  bool push(alert::Delivery delivery);
  void note_summary(Time at) { changed_ = std::exchange(backlog_.summarised_at, at) != at || changed_; }
  void withdraw(const std::string& incident_id) { changed_ = backlog_.withdraw(incident_id, rules_) || changed_; }
  void advance(Time now, const Backlog::Reviser& reviser, Outgoing& outgoing);
  Time next_wake() const { return wake_at_; }

  const Backlog& backlog() const { return backlog_; }
  const Tally& tally() const { return tally_; }
  std::size_t in_flight() const { return in_flight_; }
  // Whether the backlog has changed since the last call.
  bool take_changed() { return std::exchange(changed_, false); }

 private:
  using Numbers = std::vector<std::int64_t>;

  Numbers next_in_order() const;
  Numbers next_of_any_incident(Time now);
  Batch batch_of(const Numbers& numbers);
  void send(const Numbers& numbers, Time now, Outgoing& outgoing);
  void finish(const Numbers& numbers, Outcome outcome, std::optional<Duration> asked_pause, Time now);
  void put_off(Backlog::Entry& entry, std::optional<Duration> asked_pause, Time now);

  Backlog backlog_;
  Observer observer_;
  std::shared_ptr<Receiver> receiver_;
  SendingRules rules_;
  bool dry_run_ = false;
  bool may_be_mended_ = false;
  std::size_t in_flight_ = 0;
  Time not_before_ = long_ago;
  Time wake_at_ = long_ago;
  int failures_in_a_row_ = 0;
  bool asked_to_pause_ = false;
  bool changed_ = false;
  bool overflowed_ = false;
  Tally tally_;
};

}  // namespace runnerwatch::notify
