#pragma once

#include "sizing/simulation.h"

namespace runnerwatch::sizing {

// For pools that share queues.
struct Advice {
  // clang-format off
  enum class Kind {
    add, remove, keep,
    // There is none.
    autoscaled, no_runner, too_few_jobs, too_much_to_simulate, waits_unexplained, never_enough,
  };
  // clang-format on

  Kind kind = Kind::keep;
  Sizes runners;        // For each of the pools; empty if there is no advice.
  Duration p95_wait{};  // With that many; or where waits are unexplained, as simulated.
  Sizes first_step;     // Fewer to add, which would halve it. May be empty.
  Duration p95_after_first_step{};
  std::optional<Duration> p95_now;  // With as many as they have. Empty if there are too few jobs to tell.
  bool is_as_recorded = true;       // Else the pools have changed in size.
  std::size_t jobs = 0;             // That ran, over `span`.
  Duration span{};
  Places places;
  std::vector<Pool> pools;  // Those in these places, as they are now.
};

inline constexpr std::size_t fewest_jobs = 100;

// One for each set of pools.
std::vector<Advice> advise(const Load& load);

}  // namespace runnerwatch::sizing
