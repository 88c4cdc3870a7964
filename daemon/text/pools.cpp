#include "text/kinds.h"
#include "text/sizing.h"

namespace runnerwatch::text {
namespace {

void pool_degraded(WordedFinding& finding, const fleet::Overview& overview) {
  const fleet::ScopedName name{finding.key.scope, finding.pool};
  const fleet::PoolView& pool = overview.pools.at(name);
  const std::size_t needed = overview.fleet.policy.rule_of(name)->min_online;
  finding.summary = fmt::format("{} online in {}, which needs {}", count_of(pool.online(), "runner is", "runners are"),
                                pool_in_words(finding), needed);
  finding.impact = pool.online() == 0 ? "Its jobs can't start."
                                      : "Its jobs will wait longer, and there is less to spare if another fails.";
  finding.advice = pool.runners.size() < needed ? "Register more runners, or find what removed them"
                                                : "Bring the offline runners back";
  if (finding.churns())
    finding.advice = "Check the autoscaler: its minimum, its log, and the quota and capacity behind it";
  finding.advice += ". If the pool is meant to be smaller, lower its min_online.";
}

std::string enough_online(const Ending& /*ending*/, const WordedFinding& last, const fleet::Overview& overview) {
  const std::size_t online = overview.pools.at({last.key.scope, last.pool}).online();
  return fmt::format("{} online in {} again.", count_of(online, "runner is", "runners are"), pool_in_words(last));
}

void pool_failing(WordedFinding& finding, const fleet::Overview& overview) {
  const detect::PoolFailure& failure = *finding.as<detect::PoolFailure>();
  finding.summary = fmt::format("{} in {} have been failing since {}", failure.most_fail ? "Most jobs" : "Jobs",
                                pool_in_words(finding), readable_time(finding.since));
  if (!failure.step.empty())
    finding.summary +=
        fmt::format(", {} in the step \"{}\"", failure.all_in_step ? "all" : "most", short_name(failure.step));
  finding.impact = "Good changes go red, and re-runs will fail too until the pool is mended.";
  finding.advice =
      "Compare these jobs' logs, and undo what changed in the pool's image, hooks or network then. If it is "
      "something that the workflows share, such as an action, mend that.";
  if (finding.cause.empty()) return;
  const judge::Cause cause = judge::cause_named(finding.cause, overview.fleet.policy.causes);
  finding.summary += fmt::format(": {}", judge::built_in(cause.name) ? cause.meaning : cause.name);
  if (!cause.advice.empty() && (cause.blame != judge::Blame::unknown || !judge::built_in(cause.name)))
    finding.advice = fmt::format("{}. Look for what changed in the pool then.", cause.advice);
}

std::string jobs_pass(const Ending& ending, const WordedFinding& last, const fleet::Overview& /*overview*/) {
  if (ending.resolution == Resolution::recovered) return fmt::format("Jobs pass in {} again.", pool_in_words(last));
  return fmt::format("The failures in {} no longer stand out, but no later passes show that anything was mended.",
                     pool_in_words(last));
}

void pool_slow(WordedFinding& finding, const fleet::Overview& /*overview*/) {
  finding.summary =
      fmt::format("Jobs in {} have been slower since {}", pool_in_words(finding), readable_time(finding.since));
  finding.impact = "Runs take longer, queues grow, and jobs that are near their time limit will fail.";
  finding.advice =
      "Look for what changed in the pool then: its image, its type of machine, or a cache or mirror that its jobs "
      "share.";
}

std::string jobs_are_quick(const Ending& ending, const WordedFinding& last, const fleet::Overview& /*overview*/) {
  if (ending.resolution == Resolution::recovered)
    return fmt::format("Jobs in {} take their usual time again.", pool_in_words(last));
  return fmt::format(
      "The lengths of jobs in {} no longer stand out from its last week, which doesn't show that it is mended.",
      pool_in_words(last));
}

void pool_undersized(WordedFinding& finding, const fleet::Overview& /*overview*/) {
  const auto& [shortfall, titles] = *finding.as<detect::Undersized>();
  const sizing::Advice& sizing = shortfall.advice;
  finding.title = "too few runners for the load in " + short_names(titles, 4);
  finding.summary = "Long waits are usual in " + short_names(titles, 4);
  finding.impact = fmt::format("One job in twenty waits {} or longer.", describe(*sizing.p95_now));
  std::ranges::copy(details_of(sizing), std::back_inserter(finding.evidence));
  finding.advice = capitalised(in_words(sizing)) + ".";
  if (sizing.runners.empty()) return;
  finding.summary += ": " + in_words(sizing);
  finding.advice = fmt::format("{}, or run fewer jobs there. If such waits are acceptable, raise queue_wait for {}.",
                               shortfall.is_autoscaled ? "Raise the autoscaler's limit" : "Add those runners",
                               titles.size() > 1 ? "these pools" : "this pool");
}

std::string large_enough(const Ending& ending, const WordedFinding& /*last*/, const fleet::Overview& /*overview*/) {
  switch (ending.resolution) {
    case Resolution::recovered:
      return fmt::format("With the runners that there are now, 19 jobs in 20 start within {}.", describe(ending.wait));
    case Resolution::unwatched: return "Its pools now share queues with others, and are sized with those.";
    case Resolution::runners_removed: return "Its runners are gone.";
    default: return "The last week's jobs no longer show that long waits are usual there.";
  }
}

}  // namespace

std::vector<Kind> of_pools() {
  return {{"pool_degraded", "too few runners", pool_degraded, enough_online},
          {"pool_failing", "failing jobs", pool_failing, jobs_pass},
          {"pool_slow", "slow jobs", pool_slow, jobs_are_quick},
          {"pool_undersized", "too few runners for the load", pool_undersized, large_enough}};
}

}  // namespace runnerwatch::text
