#include "text/sizing.h"

#include <numeric>

#include <fmt/format.h>

#include "base/collections.h"
#include "base/text.h"

namespace runnerwatch::text {
namespace {

// "2 more than its 8", "3 more than their 4 (2 in big, 1 in small)"
std::string change_to(const sizing::Sizes& sizes, const std::vector<sizing::Pool>& pools) {
  const std::int64_t had = sum_of(pools, &sizing::Pool::runners);
  const std::int64_t change = std::reduce(sizes.begin(), sizes.end()) - had;
  if (pools.size() == 1 && pools.front().is_autoscaled)
    return fmt::format("a limit of {} (it usually peaks at {})", sizes.front(), had);
  const std::string amount = fmt::format("{} {}", std::abs(change), change > 0 ? "more" : "fewer");
  if (pools.size() == 1) return fmt::format("{} than its {}", amount, had);
  std::vector<std::string> parts;
  for (std::size_t n = 0; n < sizes.size(); ++n) {
    if (sizes[n] != pools[n].runners)
      parts.push_back(fmt::format("{} in {}", std::abs(sizes[n] - pools[n].runners), pools[n].title));
  }
  return fmt::format("{} than their {} ({})", amount, had, name_some(parts));
}

}  // namespace

std::string in_words(const sizing::Advice& advice) {
  using enum sizing::Advice::Kind;
  const std::string now = describe(advice.p95_now.value_or(0s));
  const std::string then = describe(advice.p95_wait);
  switch (advice.kind) {
    case add:
      return fmt::format("with {}, the 95th percentile {} from {} to {}", change_to(advice.runners, advice.pools),
                         advice.is_as_recorded ? "falls" : "would fall", now, then);
    case remove:
      return fmt::format("with {}, the 95th percentile goes only from {} to {}",
                         change_to(advice.runners, advice.pools), now, then);
    case keep:
      return fmt::format("keep {} {}", advice.pools.size() == 1 ? "its" : "their",
                         count_of(sum_of(advice.pools, &sizing::Pool::runners), "runner"));
    case autoscaled: return "no advice: an autoscaler sets its size";
    case no_runner: return "no advice: it has no runner now, and no autoscaler has been seen to start one";
    case too_few_jobs:
      return fmt::format("no advice yet: it takes {} jobs over about a day, and has {} over {}", sizing::fewest_jobs,
                         advice.jobs, describe(advice.span));
    case too_much_to_simulate: return "no advice: too many pools and jobs share its queues";
    case never_enough: return "no advice: its jobs would wait long with any number of runners";
    case waits_unexplained: break;
  }
  return fmt::format(
      "no advice: its size doesn't explain its waits, whose 95th percentile is {} where {} would be expected. Look for "
      "outages, or for {}",
      now, then,
      std::ranges::any_of(advice.pools, &sizing::Pool::is_autoscaled) ? "a lack of capacity behind the autoscaler"
                                                                      : "jobs of repositories that aren't watched");
}

std::vector<std::string> details_of(const sizing::Advice& advice) {
  std::vector<std::string> details;
  if (!advice.first_step.empty())
    details.push_back(fmt::format("As a first step, {} would bring it to {}.",
                                  change_to(advice.first_step, advice.pools), describe(advice.p95_after_first_step)));
  for (std::size_t n = 0; n < advice.runners.size(); ++n) {
    const sizing::Pool& pool = advice.pools[n];
    if (advice.runners[n] > pool.runners && !pool.is_autoscaled)
      details.push_back(
          fmt::format("Add {} with the labels {}.", count_of(advice.runners[n] - pool.runners, "runner"), pool.labels));
  }
  return details;
}

}  // namespace runnerwatch::text
