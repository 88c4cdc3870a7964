#pragma once

#include <boost/json/array.hpp>

#include "report/current_fleet.h"

// What the history can vouch for.
namespace runnerwatch::report {

// The stretches of the period that it lacks, the earliest first. Scopes that lack the same share an entry.
boost::json::array gaps_in(const Period& period, const CurrentFleet& current);

// For how much of that time the scope, or a repository of it, was watched.
Duration watched_between(const std::vector<Watched>& watched, const std::string& scope, Time from, Time to);

// For a pool that is always on, the share of its runners' time that they were online. For another, the share of the
// watched time without an incident that keeps its jobs from running.
std::optional<double> availability_of(const fleet::ScopedName& pool, const Period& period, const CurrentFleet& current);

}  // namespace runnerwatch::report
