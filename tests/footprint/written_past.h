#pragma once

#include <filesystem>

#include "scale/busy_fleet.h"

namespace runnerwatch::footprint {

// Begins a state with the history that such a fleet would leave: jobs of 20 minutes in three workflows of each busy
// repository, and four incidents of 100 runners an hour.
void write_past(const std::filesystem::path& file, const scale::Size& size, Time until, Duration length);

}  // namespace runnerwatch::footprint
