#pragma once

#include <boost/json/array.hpp>
#include <boost/json/object.hpp>

#include "report/current_fleet.h"

namespace runnerwatch::report {

inline double hours_in(Duration duration) { return to_seconds(duration) / 3600; }

// The use of a pool, a repository, a workflow or a day, with its cost.
struct Bill {
  Use use;
  std::optional<double> cost;  // Of the hours that have a price.
  Duration unpriced{};

  void add(const Use& more, std::optional<double> price);
  Bill& operator+=(const Bill& other);
  // `jobs`, `runner_hours`, `cost`, `unpriced_hours`, the run time, the failures and the waits.
  boost::json::object figures() const;
};

void put_waits(boost::json::object& row, const Waits& waits);

// What the history can vouch for.

// The stretches of the period that it lacks, the earliest first. Scopes that lack the same share an entry.
boost::json::array gaps_in(const Period& period, const Progress& current);
// Whether so little of its time lacks jobs that its sums can be set beside another's.
bool has_its_jobs(const Period& period, const Progress& current);

// For a pool that is always on, the share of its runners' time that they were online. For another, the share of the
// watched time without an incident that keeps its jobs from running.
std::optional<double> availability_of(const fleet::ScopedName& pool, const Period& period, const CurrentFleet& current);

}  // namespace runnerwatch::report
