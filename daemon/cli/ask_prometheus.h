#pragma once

#include "config/config.h"
#include "detect/explanation.h"
#include "machines/round.h"

namespace runnerwatch::cli {

// Waits until it is done.
machines::Round played(machines::Round round, const config::Config& config);

// For the jobs that lost their runners. It says so if Prometheus can't be asked.
fleet::HostEvidences evidence_for(const detect::Explanation& explanation, const config::Config& config, Time now);

}  // namespace runnerwatch::cli
