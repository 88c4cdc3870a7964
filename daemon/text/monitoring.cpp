#include "text/kinds.h"

namespace runnerwatch::text {
namespace {

void monitor_blind(WordedFinding& finding, const fleet::Overview& /*overview*/) {
  const auto& [sources, repos, failure, all_reads_wait] = *finding.as<detect::Blindness>();
  finding.advice = failure.remedy;
  if (sources.empty()) {
    finding.title = "unreadable repositories in " + finding.key.scope;
    finding.summary = fmt::format("The jobs of {} can't be read", count_of(repos, "repository", "repositories"));
    finding.impact = "Stuck and lost jobs there would go unnoticed. The other repositories are read as usual.";
    return;
  }
  const bool runners_unseen = sources.front() == fleet::Source::runners;
  finding.summary =
      fmt::format("The {} of {} can't be read: {}", sources.size() > 1 ? "runners and jobs" : name_of(sources.front()),
                  finding.key.scope, failure.message);
  finding.impact = runners_unseen ? "Dead or outdated runners" : "Stuck jobs";
  if (sources.size() > 1 || all_reads_wait) finding.impact = "Dead runners and stuck jobs";
  finding.impact += " would go unnoticed. Open incidents stay as they were last seen.";
}

std::string can_read_again(const Ending& /*ending*/, const WordedFinding& last, const fleet::Overview& /*overview*/) {
  return fmt::format("The runners and jobs of {} can be read again.", last.key.scope);
}

// The reason, and the advice.
std::pair<std::string, std::string> why_late(const detect::Lag& lag, const fleet::Webhooks& webhooks) {
  using enum detect::Lag::Why;
  switch (lag.why) {
    case others_spend:
      return {"others are spending the token's rate limit",
              "Find what else uses this account's tokens, or give runnerwatch a GitHub App of its own."};
    case slow_replies:
      return {lag.reply_time ? fmt::format("GitHub takes {:.1f} s a reply", to_seconds(*lag.reply_time))
                             : "GitHub's replies have been slow",
              "See GitHub's status page, and any proxy on the way to it. Reading catches up by itself."};
    case webhooks_stopped:
      return {"webhooks have stopped, and reading alone can't keep up",
              "See the webhook's recent deliveries on GitHub, and whether its address still reaches runnerwatch."};
    case rate_limit:
      return {"GitHub's rate limit allows too few requests",
              fmt::format("Use a GitHub App{}, watch fewer repositories, or raise github.budget.",
                          webhooks.since == never ? " or webhooks" : "")};
    case too_much_to_read: break;
  }
  return {"there is more to read than each minute's limit allows",
          "Watch fewer repositories, split them among credentials, or raise detect.queue_wait."};
}

void monitor_late(WordedFinding& finding, const fleet::Overview& overview) {
  const detect::Lag& lag = *finding.as<detect::Lag>();
  const std::map<std::string_view, std::string_view> faults{
      {"offline_runner", "A dead runner"}, {"waiting_job", "A waiting job"}, {"lost_job", "A lost job"}};
  const auto [reason, advice] = why_late(lag, overview.fleet.scopes.at(finding.key.scope).webhooks);
  finding.summary = fmt::format("{} in {} now takes up to {} to find: {}", faults.at(lag.fault), finding.key.scope,
                                describe(lag.achieved), reason);
  finding.impact = "Faults are still found, but late. Runners and busy repositories are read first.";
  finding.advice = advice;
}

std::string on_time_again(const Ending& ending, const WordedFinding& last, const fleet::Overview& /*overview*/) {
  return ending.resolution == Resolution::recovered
             ? fmt::format("Faults in {} are found on time again.", last.key.scope)
             : fmt::format("Now {} can't be read at all, which monitor_blind reports.", last.key.scope);
}

void credential_expiring(WordedFinding& finding, const fleet::Overview& overview) {
  const Duration left = *finding.deadline() - (overview.now + overview.fleet.github_clock_lead);
  const std::string token =
      finding.key.subject == "default" ? "The GitHub token" : "The GitHub token for " + finding.key.subject;
  finding.title = "an expiring GitHub token";
  finding.summary = left > 0s ? fmt::format("{} expires in {}", token, describe(left)) : token + " has expired";
  finding.impact =
      fmt::format("From {}, runnerwatch can't see what it watches with it.", readable_time(*finding.deadline()));
  finding.advice =
      "Regenerate the token, put it in its file and restart runnerwatch. A GitHub App's key doesn't expire.";
  finding.links = {{"Tokens", overview.fleet.policy.web_url + "/settings/tokens"}};
}

std::string renewed(const Ending& ending, const WordedFinding& last, const fleet::Overview& overview) {
  if (ending.why == Ending::Why::other_scope) return fmt::format("It is now reported under {}.", ending.names.front());
  const auto& expires = overview.fleet.credentials.at(last.key.subject).expires;
  return expires ? fmt::format("The token is now good until {}.", readable_time(*expires))
                 : "The credential now in use doesn't expire.";
}

void github_degraded(WordedFinding& finding, const fleet::Overview& overview) {
  const detect::Outage& outage = *finding.as<detect::Outage>();
  finding.title = trouble_of(finding.key.kind);
  finding.summary = fmt::format("GitHub's status page reports {} of Actions", overview.fleet.status_page.trouble);
  finding.impact = "Jobs may start late or fail. No wait here is put down to it at present.";
  finding.advice =
      "There is nothing to mend here for this. Leave the runners as they are: waiting jobs start by themselves when "
      "GitHub recovers.";
  if (finding.key.scope == "github.com") finding.links = {{"GitHub's status", "https://www.githubstatus.com"}};
  if (!outage.holds_up_jobs) return;
  finding.summary =
      fmt::format("GitHub is not handing out jobs: they wait beside idle runners in {}, and {}",
                  count_of(finding.pools.size(), "pool"),
                  outage.hosted_jobs_wait ? "for its own runners too" : "its status page reports trouble");
  finding.impact = fmt::format("Runs in {} are held up.", name_some(finding.repos(), 3));
}

std::string outage_over(const Ending& ending, const WordedFinding& last, const fleet::Overview& overview) {
  const bool by_page = ending.why == Ending::Why::by_status_page;
  const std::string window = failure_window_of(last, overview);
  if (ending.resolution == Resolution::recovered)
    return by_page ? "GitHub's status page reports Actions as operational again." : "GitHub is handing out jobs again.";
  if (ending.resolution == Resolution::jobs_cancelled)
    return "The waiting jobs were cancelled or given up. Nothing shows that GitHub has recovered.";
  return by_page ? fmt::format("GitHub's status page hasn't been read for {}, and no wait here shows trouble.", window)
                 : fmt::format("Nothing has shown trouble at GitHub for {}, so no wait is put down to it any more.",
                               window);
}

}  // namespace

std::vector<Kind> of_monitoring() {
  return {{"monitor_blind", "monitoring blackout", monitor_blind, can_read_again},
          {"monitor_late", "late monitoring", monitor_late, on_time_again},
          {"credential_expiring", "expiring tokens", credential_expiring, renewed},
          {"github_degraded", "an outage at GitHub", github_degraded, outage_over}};
}

}  // namespace runnerwatch::text
