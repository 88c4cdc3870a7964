#pragma once

#include <cstdint>
#include <string>

namespace runnerwatch::fleet {

using Id = std::int64_t;

// A pool's name or a queue's `runs_on`, within a scope.
struct ScopedName {
  std::string scope;
  std::string name;

  auto operator<=>(const ScopedName&) const = default;
};

// So that a rule's header can hold its memory, which these types then contain.
// NOLINTBEGIN(bugprone-forward-declaration-namespace): the simulator has its own.
struct Fleet;
struct Job;
struct Policy;
struct PoolRule;
struct Repo;
struct Run;
struct Runner;
struct RunnerList;
// NOLINTEND(bugprone-forward-declaration-namespace)

}  // namespace runnerwatch::fleet
