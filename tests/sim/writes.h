#pragma once

#include "sim/routes.h"

namespace runnerwatch::sim {

// The REST API's answer to an admitted request that is no GET.
http::Response write(World& world, const http::Request& request, const Target& target);

}  // namespace runnerwatch::sim
