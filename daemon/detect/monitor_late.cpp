#include <fmt/format.h>

#include "detect/detector.h"

namespace runnerwatch::detect {
namespace {

using Late = fleet::Lateness::OfScope;

constexpr std::string_view kind = "monitor_late";
// GitHub usually takes a quarter of this.
constexpr Duration slow_reply = 1s;
// A fleet that is too large for its budget catches up after each reset, for up to this long.
constexpr Duration respite = 20min;
// Less may be a `check`, or replies that were under way at a restart.
constexpr std::int64_t many_requests = 250;

bool has_caught_up(const fleet::Survey& survey, const Late& late) {
  return std::max(late.runners, late.queues) <= 2 * survey.fleet.policy.interval;
}

// Returns the end of its summary.
std::string explain_lateness(Finding& finding, const fleet::Survey& survey, const Late& late, const Finding* open) {
  // While it catches up, the cause is still what put it behind.
  const std::string_view last_cause = open ? std::string_view(open->cause) : "";
  const bool is_slow = late.reply_time >= slow_reply;
  const bool is_short = late.short_of_budget_at > survey.now - survey.fleet.policy.detect.blind_after ||
                        (last_cause == "rate_limited" && !is_slow);
  const fleet::Webhooks& webhooks = survey.fleet.scopes.at(finding.key.scope).webhooks;
  if (webhooks.have_stopped())
    finding.evidence.push_back(
        fmt::format("Webhooks have stopped; the last came at {}.", readable_time(webhooks.last)));
  if (is_short && late.spent_by_others >= many_requests) {
    finding.cause = "rate_limited";
    finding.evidence.push_back(fmt::format("Others have made {} requests within an hour.", late.spent_by_others));
    finding.advice = "Find what else uses this account's tokens, or give runnerwatch a GitHub App of its own.";
    return "others are spending the token's rate limit";
  }
  if (!is_short && (is_slow || last_cause == "slow_replies")) {
    finding.cause = "slow_replies";
    finding.advice = "See GitHub's status page, and any proxy on the way to it. Reading catches up by itself.";
    return is_slow ? fmt::format("GitHub takes {:.1f} s a reply", to_seconds(late.reply_time))
                   : "GitHub's replies have been slow";
  }
  finding.cause = "too_large";
  if (is_short) finding.cause = "rate_limited";
  if (webhooks.have_stopped()) {
    finding.advice =
        "See the webhook's recent deliveries on GitHub, and whether its address still reaches runnerwatch.";
    return "webhooks have stopped, and reading alone can't keep up";
  }
  if (is_short) {
    finding.advice = fmt::format("Use a GitHub App{}, watch fewer repositories, or raise github.budget.",
                                 webhooks.since == never ? " or webhooks" : "");
    return "GitHub's rate limit allows too few requests";
  }
  finding.advice = "Watch fewer repositories, split them among credentials, or raise detect.queue_wait.";
  return "there is more to read than each minute's limit allows";
}

Finding describe_lateness(const fleet::Survey& survey, const std::string& scope, const Late& late,
                          const Finding* open) {
  Finding finding{.key = {std::string(kind), scope},
                  .title = fmt::format("late monitoring in {}", scope),
                  .impact = "Faults are still found, but late. Runners and busy repositories are read first.",
                  .since = std::min(late.behind_since, survey.now),
                  .confirmed_at = survey.now,
                  .details = Lag{std::max(late.runners, late.queues)}};
  const std::string reason = explain_lateness(finding, survey, late, open);
  const bool runners_are_later = late.runners > late.queues;
  for (const fleet::Delay& delay : survey.visibility.delays()) {
    if (delay.scope != scope || delay.fault == "lost_job") continue;
    const bool is_of_runners = delay.fault == "offline_runner";
    const std::string what = is_of_runners ? "A dead runner" : "A waiting job";
    finding.evidence.push_back(fmt::format("{} is found within {}, where {} is promised.", what,
                                           describe(delay.achieved()), describe(delay.promised)));
    if (finding.summary.empty() || is_of_runners == runners_are_later)
      finding.summary =
          fmt::format("{} in {} now takes up to {} to find: {}", what, scope, describe(delay.achieved()), reason);
  }
  return finding;
}

std::vector<Finding> find(const fleet::Survey& survey, const OpenFindings& open) {
  std::vector<Finding> findings;
  for (const auto& [scope, _] : survey.fleet.scopes) {
    const Late late = survey.visibility.lateness_of(scope);
    const bool has_lasted = late.behind_since <= survey.now - survey.fleet.policy.detect.blind_after;
    const Finding* last = last_finding(open, {std::string(kind), scope});
    const bool goes_on = last && !has_caught_up(survey, late);
    if ((has_lasted || goes_on) && !survey.visibility.is_blacked_out(scope))
      findings.push_back(describe_lateness(survey, scope, late, last));
  }
  return findings;
}

std::optional<Ending> end(const fleet::Survey& survey, const Finding& last) {
  const std::string& scope = last.key.scope;
  if (survey.visibility.is_blacked_out(scope))
    return Ending{Resolution::unwatched,
                  fmt::format("Now {} can't be read at all, which monitor_blind reports.", scope)};
  // Just after a start nothing is late yet.
  const bool is_unread = std::ranges::any_of(survey.visibility.sources(), [&](const fleet::SourceView& source) {
    return source.scope == scope && source.essential() && (!source.read_once || source.sight == fleet::Sight::blind);
  });
  if (is_unread || survey.visibility.lateness_of(scope).took_the_whole_hour_at > survey.now - respite)
    return std::nullopt;
  return Ending{Resolution::recovered, fmt::format("Faults in {} are found on time again.", scope)};
}

// It is about the sources themselves, and must be able to give way when they are lost.
Needs needs(const Finding& /*finding*/) { return {}; }

}  // namespace

Detector monitor_late() {
  return {.kind = kind, .trouble = "late monitoring", .needs = needs, .find = find, .end = end};
}

}  // namespace runnerwatch::detect
