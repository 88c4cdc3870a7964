#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <set>

#include "http/call.h"
#include "notify/receiver.h"

namespace runnerwatch::notify {

// One receiver's queue. It sends one delivery at a time, in order, and tries again until it is taken or refused.
class Outbox {
 public:
  struct Counts {
    std::uint64_t delivered = 0;
    std::uint64_t failed_attempts = 0;
  };
  using Observer = std::function<void(const alert::Delivery&, const Verdict&)>;

  Outbox(const ReceiverOptions& options, Observer observer);

  void push(alert::Delivery delivery);
  std::optional<http::Call> advance(Time now);
  Time next_wake() const;

  const std::string& name() const { return name_; }
  const Counts& counts() const { return counts_; }
  std::size_t pending() const { return queue_.size(); }
  // Why the last attempt failed; empty if it didn't.
  const std::string& last_error() const { return last_error_; }

 private:
  void take(const http::Result& result, Time now);

  std::string name_;
  std::unique_ptr<Receiver> receiver_;
  Observer observer_;
  std::deque<alert::Delivery> queue_;
  std::set<std::string> unheard_;  // Incident ids.
  bool in_flight_ = false;
  int failures_ = 0;
  Time not_before_ = long_ago;
  Counts counts_;
  std::string last_error_;
};

}  // namespace runnerwatch::notify
