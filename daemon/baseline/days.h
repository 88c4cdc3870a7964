#pragma once

#include <algorithm>
#include <iterator>
#include <map>
#include <ranges>
#include <vector>

#include "base/collections.h"
#include "base/scoped_name.h"
#include "base/time.h"

namespace runnerwatch::baseline {

// One entry for each day, in UTC, on which a queue or a pool had jobs. A quiet spell or an outage pushes none out.
template <typename Day>
using ByDay = std::map<std::pair<ScopedName, Time>, Day>;

inline constexpr std::ptrdiff_t days_kept = 14;

// What goes on now must not explain itself.
inline constexpr Duration too_recent = 6h;

inline Time start_of_day(Time time) { return std::chrono::floor<std::chrono::days>(time); }

template <typename Day>
auto days_of(const ByDay<Day>& all, const ScopedName& name) {
  return std::ranges::subrange(all.lower_bound({name, Time::min()}), all.upper_bound({name, never}));
}

template <typename Day>
std::vector<ScopedName> names_in(const ByDay<Day>& all) {
  std::vector<ScopedName> names;
  for (auto next = all.begin(); next != all.end(); next = all.upper_bound({names.back(), never}))
    names.push_back(next->first.first);
  return names;
}

// The second highest figure of a week, or the third of two: weekends don't lower it, and a bad day doesn't raise it.
template <typename Figure>
Figure on_a_busy_day(std::vector<Figure> days) {
  std::ranges::sort(days, std::greater{});
  return days.empty() ? Figure{} : days[days.size() < 4 ? 0 : std::max<std::size_t>(days.size() / 6, 1)];
}

// Keeps each name's newest days. Past `most` in all, the oldest go.
template <typename Day>
void trim_days(ByDay<Day>& all, Time horizon, std::size_t most) {
  for (const ScopedName& name : names_in(all)) {
    const auto days = days_of(all, name);
    const std::ptrdiff_t surplus = std::ranges::distance(days) - days_kept;
    if (surplus > 0) all.erase(days.begin(), std::next(days.begin(), surplus));
  }
  keep_newest(all, horizon, most, [](const auto& entry) { return entry.first.second; });
}

}  // namespace runnerwatch::baseline
