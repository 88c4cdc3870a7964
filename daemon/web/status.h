#pragma once

#include <boost/json/object.hpp>

#include "web/context.h"

namespace runnerwatch::web {

// What /api/v1/status and `check --json` print. If it is `brief`, each incident lists only a few of anything.
boost::json::object status_json(const core::Monitor& monitor, const DaemonHealth& health, Time now, bool brief = false);

}  // namespace runnerwatch::web
