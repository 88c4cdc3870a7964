#include "github/schedule/budget.h"

#include <cmath>

#include "base/text.h"
#include "github/api/reply.h"
#include "github/schedule/cadence.h"

namespace runnerwatch::github {
namespace {

std::int64_t share_of(std::int64_t whole, double share) { return std::llround(static_cast<double>(whole) * share); }

const share::OfPriority& limits_of(Priority priority) {
  return share::by_priority.at(static_cast<std::size_t>(priority));
}

std::optional<std::int64_t> number_in(const http::Response& response, std::string_view header) {
  return parse_number<std::uint32_t>(http::header(response.headers, header));
}

}  // namespace

Budget::Budget(const Options& options, bool paced)
    : share_(options.budget), per_minute_(options.max_requests_per_minute), paced_(paced) {}

void Budget::reconfigure(const Options& options) {
  share_ = options.budget;
  per_minute_ = options.max_requests_per_minute;
}

void Budget::begin(Memory memory, Time now) {
  // After the system's clock has been set back, its times mean nothing.
  memory_ = memory.credited_at > now ? Memory{std::move(memory.credential)} : std::move(memory);
  charged_ = TrailingSum(1h + 1s);
  for (const auto& [minute, count] : memory_.charged) charged_.add(std::min(minute, now), count);
}

Time Budget::ready_at(Priority priority, Time now) const {
  const double part = limits_of(priority).of_the_minute;
  const Time has_time =
      memory_.window ? response_time_.within(share_of(share::response_time_per_minute.count(), part)) : long_ago;
  return std::max({affordable_at(priority, now), sent_.within(share_of(per_minute_, part) - 1), has_time});
}

Time Budget::affordable_at(Priority priority, Time now) const {
  Time earliest = std::max(now, memory_.paused_until);
  if (memory_.window && paced_) {
    const std::int64_t allowed = share_of(memory_.window->limit, share_ * limits_of(priority).of_the_hour);
    std::int64_t kept = share_of(memory_.window->limit, share_ * limits_of(priority).kept);
    // The runner lists of a larger fleet take more than is kept for them.
    const std::int64_t for_runners = charged_for_runners_.an_hour(now);
    const std::int64_t excess =
        for_runners - share_of(memory_.window->limit, share_ * limits_of(Priority::deadline).kept);
    if (priority > Priority::runners) kept = std::max(kept, priority > Priority::outcome ? kept + excess : for_runners);
    // Likewise all that a fleet of many short runs needs.
    const std::int64_t for_counting = priority > Priority::counting ? charged_for_counting_.an_hour(now) : 0;
    if (priority > Priority::outcome)
      kept = std::max(kept, std::min(charged_for_faults_.an_hour(now) + for_counting, allowed));
    earliest = std::max(earliest, charged_.within(allowed - 1 - in_flight_, kept));
  }
  if (!memory_.window || earliest >= memory_.window->reset) return earliest;
  if (spendable() - in_flight_ < 1) return memory_.window->reset;
  const double lacking = 1 + in_flight_ + (burst() - 1) * limits_of(priority).burst_left - credits(now);
  if (!paced_ || lacking <= 0) return earliest;
  const auto refilled =
      std::chrono::ceil<Duration>((memory_.window->reset - memory_.credited_at) * (lacking / spendable()));
  return std::clamp(now + refilled, earliest, memory_.window->reset);
}

bool Budget::takes_the_whole_hour(Time now) const {
  return memory_.window &&
         charged_.within(share_of(memory_.window->limit, share_ * limits_of(Priority::outcome).of_the_hour)) > now;
}

void Budget::on_send(Time now) {
  sent_.add(now, 1);
  ++in_flight_;
}

void Budget::on_result(Priority priority, const http::Result& result, Duration github_clock_lead, Time sent, Time now) {
  --in_flight_;
  const auto* response = std::get_if<http::Response>(&result);
  if (!response) return;
  if (memory_.window && response->status != 304) {
    memory_.credits = credits(now) - 1;
    memory_.credited_at = now;
  }
  read_window(*response, github_clock_lead, now);
  pause_after(*response, now);
  response_time_.add(now, (now - sent).count());
  usual_reply_time_ += (now - sent - usual_reply_time_) / 20;
  // What a proxy or an outage answers, without the limit's headers, isn't charged.
  if (response->status != 304 && number_in(*response, "X-RateLimit-Limit")) {
    charged_.add(now, 1);
    if (priority == Priority::runners) charged_for_runners_.add(now, 1);
    if (priority <= Priority::outcome) charged_for_faults_.add(now, 1);
    if (priority == Priority::counting) charged_for_counting_.add(now, 1);
    std::erase_if(memory_.charged, [&](const auto& minute) { return minute.first < now - 1h; });
    ++memory_.charged[std::chrono::ceil<std::chrono::minutes>(now)];
    if (memory_.window) ++memory_.window->own;
  }
}

std::optional<std::int64_t> Budget::remaining() const {
  return memory_.window ? std::optional(memory_.window->remaining) : std::nullopt;
}

void Budget::read_window(const http::Response& response, Duration github_clock_lead, Time now) {
  const auto limit = number_in(response, "X-RateLimit-Limit");
  const auto remaining = number_in(response, "X-RateLimit-Remaining");
  const auto reset = number_in(response, "X-RateLimit-Reset");
  // A 401 reports the limit of anonymous requests.
  if (!limit || !remaining || !reset || *limit == 0 || response.status == 401 || is_web_page(response)) return;
  if (memory_.window && now < memory_.window->reset && *reset == memory_.window->reset_stamp &&
      *limit == memory_.window->limit) {
    memory_.window->remaining = std::min(memory_.window->remaining, *remaining);  // Replies overtake each other.
    return;
  }
  const bool new_hour = !memory_.window || now >= memory_.window->reset;
  // The allowance for bursts is a share of the limit, and so is what is left of it.
  if (!new_hour) memory_.credits *= static_cast<double>(*limit) / static_cast<double>(memory_.window->limit);
  const Time resets_at = Time{std::chrono::seconds{*reset}} - github_clock_lead + 1s;
  memory_.window = Window{*limit, *remaining, *reset, std::clamp<Time>(resets_at, now + 1s, now + 61min),
                          new_hour ? 0 : memory_.window->own};
  if (new_hour) memory_.credits = burst();
  memory_.credited_at = now;
}

void Budget::pause_after(const http::Response& response, Time now) {
  const bool limited = is_rate_limit(response);
  if (!limited && response.status < 400 && now >= memory_.paused_until) memory_.limits_in_a_row = 0;
  if (const auto wait = http::retry_after(response, now); wait && response.status >= 400) {
    memory_.paused_until = std::max(memory_.paused_until, now + *wait);
  } else if (limited && memory_.window && memory_.window->remaining == 0) {
    memory_.paused_until = std::max(memory_.paused_until, memory_.window->reset);
  } else if (limited && now >= memory_.paused_until) {
    memory_.paused_until = now + back_off(1min, ++memory_.limits_in_a_row, 16min);
  }
}

double Budget::spendable() const {
  const double reserve = std::round(static_cast<double>(memory_.window->limit) * (1 - share_));
  return std::max(static_cast<double>(memory_.window->remaining) - reserve, 0.0);
}

double Budget::burst() const { return std::max(spendable() * share::burst, 1.0); }

double Budget::credits(Time now) const {
  const double elapsed = to_seconds(now - memory_.credited_at) /
                         to_seconds(std::max<Duration>(memory_.window->reset - memory_.credited_at, 1s));
  return std::min(memory_.credits + spendable() * elapsed, burst());
}

}  // namespace runnerwatch::github
