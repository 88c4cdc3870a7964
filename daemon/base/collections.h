#pragma once

#include <algorithm>
#include <functional>
#include <vector>

namespace runnerwatch {

// The value under `key`, or null.
template <typename Map, typename Key = typename Map::key_type>
auto* find_in(Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

template <typename Range, typename Value>
bool holds(const Range& range, const Value& value) {
  return std::find(range.begin(), range.end(), value) != range.end();
}

// What `make` makes of each item, in order.
template <typename Range, typename Make>
auto list_of(Range&& items, Make make) {
  std::vector<std::remove_cvref_t<std::invoke_result_t<Make&, decltype(*items.begin())>>> made;
  made.reserve(items.size());
  for (auto&& item : items) made.push_back(std::invoke(make, item));
  return made;
}

template <typename Range, typename Measure>
auto sum_of(const Range& items, Measure measure) {
  std::remove_cvref_t<std::invoke_result_t<Measure&, decltype(*items.begin())>> sum{};
  for (const auto& item : items) sum += std::invoke(measure, item);
  return sum;
}

// Those of the things pointed to that pass the test.
template <typename Thing, typename Test>
std::vector<Thing*> those(std::vector<Thing*> things, Test test) {
  std::erase_if(things, [&](Thing* thing) { return !test(*thing); });
  return things;
}

template <typename Value>
void sort_unique(std::vector<Value>& values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

// Drops the entries up to `horizon`, and past `most` the oldest.
template <typename Map, typename Moment, typename TimeOf>
void keep_newest(Map& all, Moment horizon, std::size_t most, TimeOf time_of) {
  if (all.size() > most) {
    std::vector<Moment> times(all.size());
    std::ranges::transform(all, times.begin(), time_of);
    std::ranges::nth_element(times, times.begin() + static_cast<std::ptrdiff_t>(most), std::greater{});
    horizon = std::max(horizon, times[most]);
  }
  std::erase_if(all, [&](const auto& entry) { return time_of(entry) <= horizon; });
}

}  // namespace runnerwatch
