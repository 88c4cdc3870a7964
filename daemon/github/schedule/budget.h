#pragma once

#include "github/api/options.h"
#include "github/schedule/priority.h"
#include "github/schedule/trailing_sum.h"
#include "http/message.h"

namespace runnerwatch::github {

// Says when a request may be sent, so that none of GitHub's limits is met and other users of the token keep their part.
//
// What may still be spent this hour is released evenly until the reset, on top of an allowance for bursts such as
// a first start. Each priority must leave some of that allowance to those above it, and some of what the last
// hour and the last minute may hold.
class Budget {
 public:
  struct Window {
    std::int64_t limit = 0;
    std::int64_t remaining = 0;
    std::int64_t reset_stamp = 0;
    Time reset;
    std::int64_t own = 0;  // Of what has been used.
  };

  // What outlasts a restart.
  struct Memory {
    std::string credential;        // A short hash, since another token has another budget.
    std::optional<Window> window;  // A server with no limit sends none.
    double credits = 0;
    Time credited_at;
    Time paused_until = long_ago;
    int limits_in_a_row = 0;
    std::map<Time, std::int64_t> charged;  // By the end of each minute.
    Duration behind_by{};                  // With the reads that have a deadline.
  };

  // Without pacing, all that may be spent this hour may be spent at once.
  Budget(const Options& options, bool paced);

  void reconfigure(const Options& options);
  // For a new credential, which is all that its memory may hold.
  void begin(Memory memory, Time now);
  const Memory& memory() const { return memory_; }
  void note_delay(Duration behind_by) { memory_.behind_by = behind_by; }

  Time ready_at(Priority priority, Time now) const;
  // As `ready_at`, leaving out the limits per minute, which hold nothing back for long.
  Time affordable_at(Priority priority, Time now) const;

  // While GitHub has asked for no request at all.
  Time paused_until() const { return memory_.paused_until; }

  void on_send(Time now);
  void on_result(Priority priority, const http::Result& result, Duration github_clock_lead, Time sent, Time now);

  // Whether the last 60 minutes left nothing for reads without a deadline.
  bool takes_the_whole_hour(Time now) const;
  // Of this hour's limit, by whatever else uses the credential.
  std::int64_t spent_by_others() const {
    return memory_.window ? memory_.window->limit - memory_.window->remaining - memory_.window->own : 0;
  }
  // Of the last twenty or so.
  Duration usual_reply_time() const { return usual_reply_time_; }

  // Empty if the server has no hourly limit, or hasn't answered yet.
  std::optional<std::int64_t> remaining() const;
  std::optional<std::int64_t> hourly_limit() const {
    return memory_.window ? std::optional(memory_.window->limit) : std::nullopt;
  }

 private:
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
  TrailingSum charged_for_runners_{10min};
  TrailingSum charged_for_faults_{10min};  // Up to `Priority::outcome`.
  TrailingSum charged_for_counting_{10min};
  int in_flight_ = 0;
  Duration usual_reply_time_{};
  Memory memory_;
};

}  // namespace runnerwatch::github
