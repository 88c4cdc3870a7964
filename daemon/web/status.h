#pragma once

#include <boost/json/object.hpp>

#include "core/monitor.h"

namespace runnerwatch::web {

// {"incidents": […]}
boost::json::object incidents_json(const core::Monitor& monitor);

// The same, with "pools", "queues", "sources" and "receivers".
boost::json::object status_json(const core::Monitor& monitor, Time now);

}  // namespace runnerwatch::web
