#pragma once

#include <boost/json/object.hpp>

#include "fleet/history/sized_pools.h"

namespace runnerwatch::report {

sizing::Job to_size(Time queued, std::optional<Time> started, Time ended);

// Each pool's `sizing`. The pools must include those of the work.
std::map<fleet::ScopedName, boost::json::object> sizing_of(const std::vector<fleet::SizedPool>& pools,
                                                           const fleet::PastWork& work);

// For `runnerwatch report` to size the pools with, where the daemon had too many jobs to read each.
boost::json::object to_json(const fleet::SizedPool& pool);
fleet::SizedPool sized_pool_in(const boost::json::value& part, const fleet::ScopedName& name);

}  // namespace runnerwatch::report
