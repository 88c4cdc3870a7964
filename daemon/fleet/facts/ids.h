#pragma once

#include <cstdint>

#include "base/scoped_name.h"

namespace runnerwatch::fleet {

using Id = std::int64_t;

using runnerwatch::ScopedName;  // NOLINT(misc-unused-using-decls)

// So that a rule's header can hold its memory, which these types then contain.
// NOLINTBEGIN(bugprone-forward-declaration-namespace): the simulator has its own.
struct Fleet;
struct Job;
struct Org;
struct Policy;
struct PoolRule;
struct Repo;
struct Run;
struct Runner;
struct RunnerList;
// NOLINTEND(bugprone-forward-declaration-namespace)

}  // namespace runnerwatch::fleet
