#pragma once

#include "config/config.h"
#include "core/monitor.h"

namespace runnerwatch::cli {

inline constexpr int could_not_see = 3;

// Reads GitHub once, with no receivers and no log, showing progress. Returns what `report` makes of the result.
int read_once(config::Config config, const github::Plan& plan,
              const std::function<int(core::Monitor&, Time now)>& report,
              const std::function<void(core::Monitor&)>& after_each_step = {});

// Waits until the round is done.
machines::Round ask_prometheus(machines::Round round, const config::Config& config);

}  // namespace runnerwatch::cli
