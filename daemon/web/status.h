#pragma once

#include <boost/json/object.hpp>

#include "web/context.h"

namespace runnerwatch::web {

// {"incidents": […]}
boost::json::object incidents_json(const core::Monitor& monitor);

// The same, with "pools", "queues", "sources", "delays", "credentials", "receivers" and "daemon".
boost::json::object status_json(const core::Monitor& monitor, const DaemonHealth& health, Time now);

}  // namespace runnerwatch::web
