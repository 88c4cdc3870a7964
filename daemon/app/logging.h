#pragma once

namespace runnerwatch::app {

// To standard error, one line an entry. Under journald each carries its priority in place of a time.
void start_logging(bool debug);
void stop_logging();

}  // namespace runnerwatch::app
