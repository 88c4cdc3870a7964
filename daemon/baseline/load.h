#pragma once

#include <cstdint>
#include <span>

#include <boost/container/flat_map.hpp>

#include "baseline/days.h"

// How many jobs each pool was running, every five minutes.

namespace runnerwatch::baseline {

struct Slot {
  static constexpr Duration length = 5min;

  std::uint16_t running = 0;  // At its start.
  std::uint16_t started = 0;  // Within it.
};

using DayOfLoad = boost::container::flat_map<std::uint16_t, Slot>;  // By the slot's number; an empty one is left out.
using Loads = ByDay<DayOfLoad>;

void add_work(Loads& loads, const ScopedName& pool, Time started, Time ended);

// The most jobs that it runs at once on a busy day; 0 until that is known.
std::size_t usual_peak(const Loads& loads, const ScopedName& pool, Time now);

// The most jobs that the pools together ran at once in that time.
std::size_t most_running(const Loads& loads, std::span<const ScopedName> pools, Time from, Time to);

// The longest stretch of that time in which the pools together started no job, and ran fewer than `level`.
Duration longest_lull(const Loads& loads, std::span<const ScopedName> pools, std::size_t level, Time from, Time to);

}  // namespace runnerwatch::baseline
