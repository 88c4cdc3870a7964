#pragma once

#include <array>
#include <string>
#include <vector>

#include "base/collections.h"
#include "base/text.h"
#include "base/time.h"
#include "fleet/facts/ids.h"

// What finished jobs tell of their runners, and of how each kind of job usually goes.
namespace runnerwatch::fleet {

// Stands for a repository, a workflow and a job's name.
using JobKindKey = std::uint64_t;

// A job that failed on a static runner, kept for longer than the job itself.
struct FailedJob {
  Time at;
  Id id = 0;
  Id run = 0;
  JobKindKey kind = 0;
  std::string cause;
  std::string name;
  std::string repo;
  std::string url;
  bool peers_failed_too = false;  // As when the main branch is broken.
  Id repo_id = 0;
};

struct TrackRecord {
  static constexpr std::size_t most_failures = 20;

  Time last_success = long_ago;
  std::vector<FailedJob> failures;   // Since then, oldest first.
  std::size_t earlier_failures = 0;  // Of the same row, too old to be kept.
};

// Some passes of one kind of job.
struct Passes {
  int passes = 0;
  Time since = long_ago;
  int failures = 0;  // Between them.
};

// How one kind of job has gone lately. The baselines have its usual length.
struct JobKind {
  struct Result {
    std::string runner;
    Time at = long_ago;
    bool passed = false;
  };

  // Two stretches, so that old failures are forgotten, and their share is never unknown.
  Passes recent;
  std::optional<Passes> earlier;
  std::array<Result, 2> latest;  // On two different runners, the newer first.
  Time last_seen;
  int failures_in_a_row = 0;
  std::vector<std::uint64_t> pools;  // Hashes of the last few in which it has passed.

  Passes usual() const {
    const Passes before = earlier.value_or(Passes{});
    return {recent.passes + before.passes, long_ago, recent.failures + before.failures};
  }
  bool has_passed_in(const ScopedName& pool) const { return holds(pools, stable_hash(pool.name)); }
};

}  // namespace runnerwatch::fleet
