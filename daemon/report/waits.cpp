#include "report/waits.h"

#include <algorithm>
#include <numeric>

#include "sizing/simulation.h"

namespace runnerwatch::report {
namespace {

std::pair<Duration, Duration> range_of(const Waits& waits, std::size_t number) {
  return {number == 0 ? Duration{} : Waits::bounds.at(number - 1),
          number < Waits::bounds.size() ? std::min(Waits::bounds.at(number), waits.longest) : waits.longest};
}

}  // namespace

void Waits::count(Duration wait) {
  ++counts.at(std::ranges::lower_bound(bounds, wait) - bounds.begin());
  longest = std::max(longest, wait);
}

Waits& Waits::operator+=(const Waits& other) {
  std::ranges::transform(counts, other.counts, counts.begin(), std::plus{});
  longest = std::max(longest, other.longest);
  each.insert(each.end(), other.each.begin(), other.each.end());
  return *this;
}

std::int64_t Waits::size() const { return std::reduce(counts.begin(), counts.end()); }

std::optional<Duration> Waits::percentile(int percent) const {
  if (size() == 0) return std::nullopt;
  if (std::ssize(each) == size()) return sizing::percentile(each, percent);
  std::int64_t rank = (size() * percent + 99) / 100;
  std::size_t number = 0;
  for (; rank > counts.at(number); ++number) rank -= counts.at(number);
  const auto [low, high] = range_of(*this, number);
  return low + (high - low) * rank / counts.at(number);
}

std::optional<double> Waits::share_within(Duration limit) const {
  if (size() == 0) return std::nullopt;
  auto within = static_cast<double>(std::ranges::count_if(each, [&](Duration wait) { return wait <= limit; }));
  if (std::ssize(each) != size()) {
    within = 0;
    for (std::size_t number = 0; number < counts.size(); ++number) {
      const auto [low, high] = range_of(*this, number);
      if (counts.at(number) == 0 || limit < low) continue;
      within += static_cast<double>(counts.at(number)) *
                (limit >= high ? 1 : to_seconds(limit - low) / to_seconds(high - low));
    }
  }
  return within / static_cast<double>(size());
}

}  // namespace runnerwatch::report
