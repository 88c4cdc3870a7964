#pragma once

#include "http/message.h"
#include "web/context.h"

namespace runnerwatch::web {

// The jobs that the infrastructure cost, and which of their runs are worth running again.
http::Response lost_jobs(const http::Request& request, const Context& context);

}  // namespace runnerwatch::web
