#pragma once

#include "config/config.h"

namespace runnerwatch::app {

// Watches and serves until SIGTERM or SIGINT, and on SIGHUP loads the configuration again.
// Throws what `load` throws, store::Unusable or net::ListenError if it can't start.
void run_daemon(const std::function<config::Config()>& load);

// To standard error, one line an entry. Under journald each carries its priority in place of a time.
void start_logging(bool debug);
void stop_logging();

}  // namespace runnerwatch::app
