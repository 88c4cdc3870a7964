#include "baseline/results.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <vector>

namespace runnerwatch::baseline {
namespace {

constexpr std::size_t weeks_kept = 4;
// A whole week holds the weekly cold cache, and the newest may have only begun.
constexpr int fewest_weeks = 2;
constexpr int fewest_passes = 10;

double lower_median(std::vector<double> values) {
  std::ranges::sort(values);
  return values.empty() ? 0 : values[(values.size() - 1) / 2];
}

}  // namespace

void Results::add(Time ended, Duration length, bool passed) {
  last_seen = std::max(last_seen, ended);
  WeekOfResults& week = weeks[std::chrono::floor<std::chrono::weeks>(ended)];
  if (passed) {
    ++week.passes;
    week.longest = std::max(week.longest, length);
    week.log_lengths += std::log(to_seconds(std::max<Duration>(length, 1s)));
  } else {
    ++week.failures;
    week.longest_failure = std::max(week.longest_failure, length);
  }
  if (weeks.size() > weeks_kept) weeks.erase(weeks.begin());
}

UsualResults usual_results(const Results& results) {
  UsualResults usual;
  std::vector<double> log_lengths;
  std::vector<double> failure_rates;
  for (const auto& [_, week] : results.weeks | std::views::reverse) {
    if (std::ssize(failure_rates) < fewest_weeks || usual.passes < fewest_passes) {
      usual.passes += week.passes;
      usual.failures += week.failures;
      usual.longest = std::max(usual.longest, week.longest);
      usual.longest_failure = std::max(usual.longest_failure, week.longest_failure);
    }
    if (week.log_lengths > 0) log_lengths.push_back(week.log_lengths / week.passes);
    failure_rates.push_back(static_cast<double>(week.failures) / std::max(week.passes + week.failures, 1));
  }
  if (!log_lengths.empty()) usual.typical = std::llround(std::exp(lower_median(std::move(log_lengths)))) * 1s;
  usual.failure_rate = lower_median(std::move(failure_rates));
  return usual;
}

}  // namespace runnerwatch::baseline
