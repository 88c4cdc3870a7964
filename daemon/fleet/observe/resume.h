#pragma once

#include "fleet/facts/fleet.h"

// Carrying what is known over a reload or a restart.
namespace runnerwatch::fleet {

// Drops what the new policy doesn't watch, adds what it does, and puts each runner in its pool again.
void change_policy(Fleet& fleet, const Policy& policy);

// Another server's runners, runs and ids have nothing to do with this one's.
bool was_read_elsewhere(const Fleet& fleet, const std::string& server);

// A stored fleet tells what to expect. No source counts as seen until it has been read again.
Fleet resume(Fleet stored, const Policy& policy, const std::string& server, Time now);

}  // namespace runnerwatch::fleet
