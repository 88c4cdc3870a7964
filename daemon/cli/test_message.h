#pragma once

#include <string>

#include "config/config.h"

namespace runnerwatch::cli {

// Sends the receiver an incident of the kind "test", once. Returns why it wasn't taken; empty if it was.
std::string send_test_message(const config::Config& config, const notify::ReceiverOptions& receiver);

}  // namespace runnerwatch::cli
