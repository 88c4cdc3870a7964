#pragma once

#include "compare/trials.h"

// The one test: Page's cumulative sum. Evidence is the logarithm of how much likelier a stretch of results is with a
// fault than without, so a sound subject reaches a threshold of ln(N) less than once in N results.
namespace runnerwatch::compare {

struct Rule {
  double threshold = 0;
  std::size_t fewest_passes = 1;  // That end a fault.
  std::size_t fewest_kinds = 1;
  bool spoils_nearly_all = false;  // Else a fault may also spoil only some jobs.
  std::size_t runners = 0;         // Of a pool, over which it must be spread.
  // For a pool: the most evidence that one repository can give where that may be its own doing. 0 for no limit.
  double most_of_a_repo = 0;
};

struct Stretch {
  Sort sort = Sort::machine;
  std::vector<Trial> bad;  // Copies, as they were marked for this sort.
  double evidence = 0;     // At its highest.
  bool is_shown = false;
  bool is_over = false;
  Time over_at = never;

  Time since() const { return bad.front().result->started; }
  Time last_bad() const { return bad.back().result->ended; }
};

// The latest that has had at least half the evidence.
std::optional<Stretch> latest_stretch(const Trials& trials, Sort sort, const Rule& rule);

// The one that begins with the first, which is bad, where something else has shown that there is a fault.
Stretch given_stretch(const Trials& trials, Sort sort, const Rule& rule);

// Several tests can find the same fault. Of the latest, this is the account with the most evidence.
std::optional<Stretch> best_of(std::vector<Stretch> stretches);

// All but the tallies.
Fault fault_of(const Stretch& stretch);

}  // namespace runnerwatch::compare
