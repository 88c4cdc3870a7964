#pragma once

#include <boost/json/array.hpp>

#include "fleet/facts/overview.h"
#include "report/daily_sums.h"

namespace runnerwatch::report {

// What the present says of how whole the history is.
struct Progress {
  Progress(const fleet::Fleet& fleet, Time moment, Duration keep_history);

  Time now;
  Time kept_since;
  std::map<std::string, fleet::Filling> scopes;
  std::vector<fleet::UnreadRuns> backlog;
};

// What a report takes from the fleet as it is now. It is a copy, for another thread.
struct CurrentFleet : Progress {
  struct Pool {
    bool is_autoscaled = false;
    std::vector<fleet::ScopedName> queues;
  };

  CurrentFleet(const fleet::Overview& overview, Time from, Duration keep_history);

  // Empty if its hours have no price.
  std::optional<double> price_of(const fleet::ScopedName& pool) const;
  // Whether each of its runners is meant to be online all the time.
  bool is_always_on(const fleet::ScopedName& pool) const;

  fleet::Fleet fleet;  // Only its policy, its pools and what is usual.
  std::vector<fleet::SizedPool> sizes;
  std::map<fleet::ScopedName, Pool> pools;
  boost::json::array dead_runners;
};

}  // namespace runnerwatch::report
