#pragma once

#include <boost/json/object.hpp>

#include "report/daily_sums.h"

namespace runnerwatch::report {

inline double hours_in(Duration duration) { return to_seconds(duration) / 3600; }

// The use of a pool, a repository, a workflow or a day, with its cost.
struct Bill {
  Use use;
  std::optional<double> cost;  // Of the hours that have a price.
  Duration unpriced{};

  void add(const Use& more, std::optional<double> price);
  Bill& operator+=(const Bill& other);
  // `jobs`, `runner_hours`, `cost`, `unpriced_hours` and the waits.
  boost::json::object figures() const;
};

void put_waits(boost::json::object& row, const Waits& waits);

}  // namespace runnerwatch::report
