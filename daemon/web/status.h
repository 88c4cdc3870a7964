#pragma once

#include <boost/json/object.hpp>

#include "web/context.h"

namespace runnerwatch::web {

// {"incidents": […]}: all that are open, or those that name the runner.
boost::json::object incidents_json(const core::Monitor& monitor, const std::string& runner = "");

// The same, with "pools", "queues", "sources", "delays", "credentials", "receivers" and "daemon". If it is `brief`,
// each incident lists only a few of anything.
boost::json::object status_json(const core::Monitor& monitor, const DaemonHealth& health, Time now, bool brief = false);

}  // namespace runnerwatch::web
