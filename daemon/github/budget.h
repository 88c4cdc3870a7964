#pragma once

#include <optional>

#include "github/options.h"
#include "github/priority.h"
#include "github/trailing_sum.h"
#include "http/message.h"

namespace runnerwatch::github {

// Says when a request may be sent, so that none of GitHub's limits is met and other users of the token keep their part.
//
// What may still be spent this hour is released evenly until the reset, on top of an allowance for bursts such as
// a first start. Each priority must leave some of that allowance to those above it, and some of what the last
// hour and the last minute may hold.
class Budget {
 public:
  // Without pacing, all that may be spent this hour may be spent at once.
  Budget(const Options& options, bool paced);

  // A new token starts with a budget of its own.
  void reconfigure(const Options& options, bool new_token);

  Time ready_at(Priority priority, Time now) const;
  // As `ready_at`, leaving out the limits per minute, which hold nothing back for long.
  Time affordable_at(Priority priority, Time now) const;

  // While GitHub has asked for no request at all.
  Time paused_until() const { return paused_until_; }

  void on_send(Time now);
  void on_result(const http::Result& result, Duration github_clock_lead, Time sent, Time now);

  // Empty if the server has no hourly limit, or hasn't answered yet.
  std::optional<std::int64_t> remaining() const;
  std::optional<std::int64_t> hourly_limit() const { return window_ ? std::optional(window_->limit) : std::nullopt; }

 private:
  struct Window {
    std::int64_t limit = 0;
    std::int64_t remaining = 0;
    std::int64_t reset_stamp = 0;
    Time reset;
  };

  void read_window(const http::Response& response, Duration github_clock_lead, Time now);
  void pause_after(const http::Response& response, Time now);
  double spendable() const;
  double burst() const;
  double credits(Time now) const;

  double share_;
  int per_minute_;
  bool paced_;
  // A request arrives later than it was sent, and must not crowd GitHub's next minute or hour.
  TrailingSum sent_{61s};
  TrailingSum response_time_{61s};
  TrailingSum charged_{1h + 1s};
  int in_flight_ = 0;
  std::optional<Window> window_;  // A server with no limit sends none.
  double credits_ = 0;
  Time credited_at_;
  Time paused_until_ = long_ago;
  int limits_in_a_row_ = 0;
};

}  // namespace runnerwatch::github
