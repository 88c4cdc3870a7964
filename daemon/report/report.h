#pragma once

#include <boost/json/object.hpp>

#include "report/current_fleet.h"

namespace runnerwatch::report {

// The open first, then the newest.
boost::json::array incident_rows(std::vector<IncidentLine> incidents);

// What `report --json` prints, but for the list of incidents.
boost::json::object compile(const Period& period, const Period& before, const CurrentFleet& current);

}  // namespace runnerwatch::report
