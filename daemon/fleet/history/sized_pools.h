#pragma once

#include <map>

#include "fleet/facts/ids.h"
#include "fleet/facts/labels.h"
#include "sizing/load.h"

// The fleet as sizing is given it.

namespace runnerwatch::fleet {

// A pool, or one of its runners that jobs ask for by name.
struct SizedPool : sizing::Pool {
  ScopedName name;
  std::vector<Labels> offers;
};

// With their off hours from that time on.
std::vector<SizedPool> sized_pools(const Fleet& fleet, Time from, Time now);

// Jobs, by the pool that they count in and their `runs_on`.
using PastWork = std::map<std::pair<ScopedName, std::string>, std::vector<sizing::Job>>;

// Its queues are the entries of `work`, in order. The pools must include those of the work.
sizing::Load load_of(const std::vector<SizedPool>& pools, const PastWork& work);

}  // namespace runnerwatch::fleet
