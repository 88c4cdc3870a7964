#pragma once

#include <boost/json/object.hpp>

#include "fleet/facts/overview.h"

// How runners and pools fare beside others, in JSON.
namespace runnerwatch::web {

// Null for a runner with too few jobs. `by_job` is a walk over all results, so it is for one runner at a time.
boost::json::value health_of(const fleet::Fleet& fleet, const fleet::RunnerView& view, bool by_job);
// Its last day beside the days before, or if it is unwell, the time since that began.
boost::json::object health_of(const fleet::Fleet& fleet, const fleet::ScopedName& pool, Time now);

}  // namespace runnerwatch::web
