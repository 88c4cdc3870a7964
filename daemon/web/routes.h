#pragma once

#include <prometheus/collectable.h>

#include "core/monitor.h"
#include "http/message.h"

namespace runnerwatch::web {

// Answers from the model alone, so no request reaches GitHub. `process` adds the process_ metrics.
http::Response respond(const http::Request& request, const core::Monitor& monitor,
                       const prometheus::Collectable& process, Time now);

}  // namespace runnerwatch::web
