#include "baseline/load.h"

#include <limits>
#include <utility>

#include "base/collections.h"

namespace runnerwatch::baseline {
namespace {

// GitHub ends a self-hosted job after this long.
constexpr Duration longest_job = 5 * one_day;

Time start_of_slot(Time time) { return time - time.time_since_epoch() % Slot::length; }

std::uint16_t number_of_slot(Time time) {
  return static_cast<std::uint16_t>((time - start_of_day(time)) / Slot::length);
}

void count_one(std::uint16_t& count) {
  if (count < std::numeric_limits<std::uint16_t>::max()) ++count;
}

}  // namespace

void add_work(Loads& loads, const ScopedName& pool, Time started, Time ended) {
  const auto slot_at = [&](Time time) -> Slot& { return loads[{pool, start_of_day(time)}][number_of_slot(time)]; };
  count_one(slot_at(started).started);
  for (Time at = start_of_slot(started) + Slot::length; at < std::min(ended, started + longest_job); at += Slot::length)
    count_one(slot_at(at).running);
}

std::size_t usual_peak(const Loads& loads, const ScopedName& pool, Time now) {
  std::vector<std::size_t> peaks;
  for (const auto& [key, slots] : days_of(loads, pool)) {
    std::size_t peak = 0;
    for (const auto& [number, slot] : slots) {
      if (key.second + number * Slot::length < now - too_recent) peak = std::max<std::size_t>(peak, slot.running);
    }
    if (peak > 0) peaks.push_back(peak);
  }
  return on_a_busy_day(std::move(peaks));
}

std::size_t most_running(const Loads& loads, std::span<const ScopedName> pools, Time from, Time to) {
  std::size_t most = 0;
  for (Time at = start_of_slot(from) + Slot::length; at < to; at += Slot::length) {
    std::size_t running = 0;
    for (const ScopedName& pool : pools) {
      const DayOfLoad* day = find_in(loads, std::pair(pool, start_of_day(at)));
      if (const Slot* slot = day ? find_in(*day, number_of_slot(at)) : nullptr) running += slot->running;
    }
    most = std::max(most, running);
  }
  return most;
}

Duration longest_lull(const Loads& loads, std::span<const ScopedName> pools, std::size_t level, Time from, Time to) {
  std::vector<const DayOfLoad*> days;
  Duration longest{};
  Time lull_from = from;
  for (Time at = start_of_slot(from); at < to; at += Slot::length) {
    if (at <= from || at == start_of_day(at)) {
      days.clear();
      for (const ScopedName& pool : pools) {
        if (const DayOfLoad* day = find_in(loads, std::pair(pool, start_of_day(at)))) days.push_back(day);
      }
    }
    std::size_t running = 0;
    std::size_t started = 0;
    for (const DayOfLoad* day : days) {
      const Slot* slot = find_in(*day, number_of_slot(at));
      running += slot ? slot->running : 0;
      started += slot ? slot->started : 0;
    }
    if (started == 0 && running < level) continue;
    // What happened in a slot is taken to have happened in its middle.
    const Time middle = std::clamp(at + Slot::length / 2, from, to);
    longest = std::max(longest, middle - std::exchange(lull_from, middle));
  }
  return std::max(longest, to - lull_from);
}

}  // namespace runnerwatch::baseline
