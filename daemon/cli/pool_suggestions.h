#pragma once

#include "core/monitor.h"

namespace runnerwatch::cli {

// The `pools` of a configuration that keeps the unconfigured pools as they are; empty if there are none.
std::string suggested_pools(const fleet::Overview& overview);

}  // namespace runnerwatch::cli
