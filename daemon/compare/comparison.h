#pragma once

#include <optional>

#include "compare/results.h"

// Each runner beside its peers and its own past, and each pool beside its past, on the same kinds of job.
namespace runnerwatch::compare {

// Which results count as bad. Each of the first three takes in the one before it.
enum class Sort { machine, unexplained, any_failure, slow };

struct Tally {
  std::size_t jobs = 0;
  std::size_t bad = 0;

  void add(bool is_bad) {
    ++jobs;
    bad += is_bad ? 1 : 0;
  }
};

struct BadJob {
  std::int64_t id = 0;
  std::int64_t run = 0;
  std::int64_t repo = 0;
  std::string name;
};

// A stretch of results that a sound runner or pool would hardly have.
struct Fault {
  Time since;
  Time last_bad;
  bool is_shown = false;  // Else it has only half the evidence: enough to go on, and not to begin.
  bool is_over = false;   // Such jobs have gone well since.
  Tally own;              // Since it began: a runner's jobs of the kinds that went badly, or all of a pool's.
  Tally others;           // Of the same kinds: the peers' jobs, or the pool's earlier ones.
  Tally kinds;
  std::size_t runs = 0;
  std::size_t repos = 0;
  std::size_t time_outs = 0;
  Duration length{};  // Of the latest bad job, and of others like it.
  Duration usual_length{};
  double pace = 0;  // The median of those ratios.
  BadJob latest;
  std::vector<BadJob> to_blame_for;  // The oldest first.

  bool goes_on() const { return is_shown && !is_over; }
};

// Over the whole week.
struct Health {
  Tally own;
  Tally peers;                    // On the same kinds of job.
  double peers_failure_rate = 0;  // Had they run its mix of those.
  std::size_t timed = 0;          // Its latest passes that have a peer's to go by, of which the rest tells.
  Duration length{};
  Duration peers_length{};
};

// The latest of each.
struct Faults {
  std::optional<Fault> failing;
  std::optional<Fault> slow;
  std::optional<Fault> full_disk;  // Only a runner has one.
};

struct Comparison {
  Time at = long_ago;
  std::map<RunnerKey, Health> health;  // Of those with a few results.
  std::map<RunnerKey, Faults> runners;
  std::map<PoolKey, Faults> pools;

  const Faults& of_runner(const std::string& scope, const std::string& name) const;
  const Faults& of_pool(const ScopedName& pool) const;
};

// A sound runner or pool passes one of the tests less than once in so many jobs, times the number of runners or pools.
inline constexpr double usual_odds = 50'000;

Comparison compare(const Results& results, Time now, double odds = usual_odds);

}  // namespace runnerwatch::compare
