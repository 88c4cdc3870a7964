#include "baseline/results.h"

#include <algorithm>
#include <ranges>
#include <vector>

namespace runnerwatch::baseline {
namespace {

constexpr std::size_t weeks_kept = 4;
// A whole week holds the weekly cold cache, and the newest may have only begun.
constexpr int fewest_weeks = 2;
constexpr int fewest_passes = 10;

}  // namespace

void Results::add(Time ended, Duration length, bool passed) {
  last_seen = std::max(last_seen, ended);
  Lengths& week = weeks[std::chrono::floor<std::chrono::weeks>(ended)];
  if (passed) {
    ++week.passes;
    week.longest = std::max(week.longest, length);

  } else {
    week.longest_failure = std::max(week.longest_failure, length);
  }
  if (weeks.size() > weeks_kept) weeks.erase(weeks.begin());
}

Lengths usual_results(const Results& results) {
  Lengths usual;
  int weeks = 0;
  for (const auto& [_, week] : results.weeks | std::views::reverse) {
    if (weeks++ >= fewest_weeks && usual.passes >= fewest_passes) break;
    usual.passes += week.passes;
    usual.longest = std::max(usual.longest, week.longest);
    usual.longest_failure = std::max(usual.longest_failure, week.longest_failure);
  }
  return usual;
}

}  // namespace runnerwatch::baseline
