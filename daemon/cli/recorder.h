#pragma once

#include "config/config.h"
#include "replay/recording.h"

// The two places that `record` takes a fleet's past from. Each throws Refusal.

namespace runnerwatch::cli {

struct Recorded {
  std::deque<replay::RecordedJob> jobs;
  replay::Header header;
  std::vector<std::string> lacks;  // As sentences.
};

Recorded record_from_daemon(const config::Config& config, Duration span);
Recorded record_from_github(config::Config config, Duration span);

}  // namespace runnerwatch::cli
