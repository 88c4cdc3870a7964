#pragma once

#include <boost/json/object.hpp>

#include "report/present.h"

namespace runnerwatch::report {

// The open first, then the newest.
boost::json::array incident_rows(std::vector<IncidentLine> incidents);

// What `report --json` prints, but for the list of incidents.
boost::json::object compile(const Ledger& period, const Ledger& before, const Present& present);

}  // namespace runnerwatch::report
