
#include "detect/detector.h"

namespace runnerwatch::detect::monitor_late {
namespace {

using Late = fleet::Lateness::OfScope;

constexpr std::string_view kind = "monitor_late";
// GitHub usually takes a quarter of this.
constexpr Duration slow_reply = 1s;
// A fleet that is too large for its budget catches up after each reset, for up to this long.
constexpr Duration respite = 20min;
// Less may be a `check`, or replies that were under way at a restart.
constexpr std::int64_t many_requests = 250;

bool has_caught_up(const fleet::Overview& overview, const Late& late) {
  return late.worst() <= 2 * overview.fleet.policy.interval;
}

// Gives the finding its cause too.
Lag::Why why_late(Finding& finding, const fleet::Overview& overview, const Late& late, const Finding* open) {
  // While it catches up, the cause is still what put it behind.
  const std::string_view last_cause = open ? std::string_view(open->cause) : "";
  const bool is_slow = late.reply_time >= slow_reply;
  const bool is_short = late.short_of_budget_at > overview.now - overview.fleet.policy.detect.blind_after ||
                        (last_cause == "rate_limited" && !is_slow);
  const fleet::Webhooks& webhooks = overview.fleet.scopes.at(finding.key.scope).webhooks;
  if (webhooks.have_stopped()) finding.clues.push_back({.kind = Clue::Kind::webhooks_stopped, .at = webhooks.last});
  finding.cause = is_short ? "rate_limited" : "too_large";
  if (is_short && late.spent_by_others >= many_requests) {
    finding.clues.push_back(
        {.kind = Clue::Kind::others_spend, .count = static_cast<std::size_t>(late.spent_by_others)});
    return Lag::Why::others_spend;
  }
  if (!is_short && (is_slow || last_cause == "slow_replies")) {
    finding.cause = "slow_replies";
    return Lag::Why::slow_replies;
  }
  if (webhooks.have_stopped()) return Lag::Why::webhooks_stopped;
  return is_short ? Lag::Why::rate_limit : Lag::Why::too_much_to_read;
}

Finding lateness(const fleet::Overview& overview, const std::string& scope, const Late& late, const Finding* open) {
  Finding finding{.key = {std::string(kind), scope},
                  .since = std::min(late.behind_since, overview.now),
                  .confirmed_at = overview.now};
  Lag lag{late.worst(), why_late(finding, overview, late, open)};
  if (late.reply_time >= slow_reply) lag.reply_time = late.reply_time;
  // Waits are late too where lost jobs are, and matter more.
  lag.fault = late.runners > late.queues ? "offline_runner" : "waiting_job";
  if (std::max(late.runners, late.queues) <= overview.fleet.policy.detect.blind_after && late.failures == late.worst())
    lag.fault = "lost_job";
  const std::map<std::string_view, Clue::Kind> clues{{"offline_runner", Clue::Kind::runner_found_late},
                                                     {"waiting_job", Clue::Kind::wait_found_late},
                                                     {"lost_job", Clue::Kind::loss_found_late}};
  for (const fleet::Delay& delay : overview.visibility.delays()) {
    if (delay.scope != scope) continue;
    finding.clues.push_back({.kind = clues.at(delay.fault), .length = delay.achieved(), .usual = delay.promised});
    if (delay.fault == lag.fault) lag.achieved = delay.achieved();
  }
  finding.details = lag;
  return finding;
}

std::vector<Finding> find(const fleet::Overview& overview, const OpenFindings& open) {
  std::vector<Finding> findings;
  for (const auto& [scope, _] : overview.fleet.scopes) {
    const Late late = overview.visibility.lateness_of(scope);
    const bool has_lasted = late.behind_since <= overview.now - overview.fleet.policy.detect.blind_after;
    const Finding* last = last_finding(open, {std::string(kind), scope});
    const bool goes_on = last && !has_caught_up(overview, late);
    if ((has_lasted || goes_on) && !overview.visibility.is_blacked_out(scope))
      findings.push_back(lateness(overview, scope, late, last));
  }
  return findings;
}

std::optional<Ending> end(const fleet::Overview& overview, const Finding& last) {
  const std::string& scope = last.key.scope;
  if (overview.visibility.is_blacked_out(scope)) return Ending{Resolution::unwatched};
  // Just after a start nothing is late yet.
  const bool is_unread = std::ranges::any_of(overview.visibility.sources(), [&](const fleet::SourceView& source) {
    return source.scope == scope && source.essential() && (!source.read_once || source.sight == fleet::Sight::blind);
  });
  if (is_unread || overview.visibility.lateness_of(scope).took_the_whole_hour_at > overview.now - respite)
    return std::nullopt;
  return Ending{Resolution::recovered};
}

}  // namespace

// It is about the sources themselves, and must be able to give way when they are lost.
Detector detector() { return {.kind = kind, .find = find, .end = end}; }

}  // namespace runnerwatch::detect::monitor_late
