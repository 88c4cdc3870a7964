#pragma once

#include "core/monitor.h"

namespace runnerwatch::cli {

// The `pools` of a configuration that keeps the unconfigured pools as they are; empty if there are none.
std::string suggested_pools(const fleet::Overview& overview);

// In quotes, so that YAML reads it as it is.
std::string yaml_text(const std::string& text);

}  // namespace runnerwatch::cli
