#pragma once

#include <stdexcept>

#include "config/config.h"

namespace runnerwatch::app {

struct StateDirError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Watches and serves until SIGTERM or SIGINT. Throws StateDirError or net::ListenError if it can't start.
void run_daemon(const config::Config& config);

}  // namespace runnerwatch::app
