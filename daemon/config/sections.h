#pragma once

#include "config/config.h"
#include "config/setting.h"
#include "config/values.h"

// Each reads one top-level key of the file.
namespace runnerwatch::config {

void read_github(const Setting& section, Config& config);
void read_watch(const Setting& section, Config& config);
void read_detect(const Setting& section, Config& config);
// After `detect`, whose values each pool starts from.
void read_pools(const Setting& section, Config& config);
void read_causes(const Setting& section, Config& config);
void read_hosts(const Setting& section, Config& config);
void read_alerts(const Setting& section, Config& config);

}  // namespace runnerwatch::config
