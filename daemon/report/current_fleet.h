#pragma once

#include <boost/json/array.hpp>

#include "fleet/facts/overview.h"
#include "report/daily_sums.h"

namespace runnerwatch::report {

// What a report takes from the fleet as it is now. It is a copy, for another thread.
struct CurrentFleet {
  struct Pool {
    bool is_autoscaled = false;
    std::vector<fleet::ScopedName> queues;
  };

  CurrentFleet(const fleet::Overview& overview, Time from);

  // Empty if its hours have no price.
  std::optional<double> price_of(const fleet::ScopedName& pool) const;
  // Whether each of its runners is meant to be online all the time.
  bool is_always_on(const fleet::ScopedName& pool) const;

  Time now;
  fleet::Fleet fleet;  // Only its policy, its pools and what is usual.
  std::vector<fleet::SizedPool> sizes;
  std::map<fleet::ScopedName, Pool> pools;
  std::map<std::string, fleet::Filling> scopes;
  boost::json::array dead_runners;
  Time kept_since = long_ago;
};

}  // namespace runnerwatch::report
