#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/time.h"

namespace runnerwatch::report {

// How long some jobs waited. Its figures are exact while it has each wait, and else are read off the ranges.
struct Waits {
  // They are stored by these.
  static constexpr std::array<Duration, 13> bounds{0s, 5s, 15s, 30s, 1min, 2min, 5min, 10min, 15min, 30min, 1h, 2h, 6h};

  std::array<std::int64_t, bounds.size() + 1> counts{};  // Of those up to each bound and above the one before.
  Duration longest{};
  std::vector<Duration> each;

  void count(Duration wait);
  Waits& operator+=(const Waits& other);

  std::int64_t size() const;
  // Each is empty if there is no wait.
  std::optional<Duration> percentile(int percent) const;
  std::optional<double> share_within(Duration limit) const;
};

}  // namespace runnerwatch::report
