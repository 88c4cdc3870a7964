#pragma once

#include <boost/json/object.hpp>

#include "report/current_fleet.h"

namespace runnerwatch::report {

// The open first, then the newest.
boost::json::array incident_rows(std::vector<IncidentLine> incidents);

// What `report --json` prints, but for the list of incidents.
boost::json::object compile(const Period& period, const Period& before, const CurrentFleet& current);

// The daemon's answer to a GET.
using Ask = std::function<boost::json::object(const std::string& path)>;

// Where the daemon had too many jobs to read each, this reads them page by page, for the pools' waits and sizing
// advice.
void make_pools_exact(boost::json::object& report, Duration span, const Ask& ask);

}  // namespace runnerwatch::report
