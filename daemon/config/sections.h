#pragma once

#include "config/config.h"
#include "config/setting.h"
#include "config/values.h"

// Each reads one top-level key of the file.
namespace runnerwatch::config {

void read_github(const Setting& section, Config& config);
void read_watch(const Setting& section, Config& config);
void read_poll(const Setting& section, Config& config);
void read_detect(const Setting& section, Config& config);
// After `detect`, whose values each pool starts from.
void read_pools(const Setting& section, Config& config);
void read_alerts(const Setting& section, Config& config);
void read_http(const Setting& section, Config& config);

notify::ReceiverOptions read_receiver(const Setting& entry);

// Given as KEY, or in the file that KEY_file names.
using ParseUrl = std::string (*)(const std::string&);
std::optional<std::string> read_url(const Setting& section, const std::string& key,
                                    ParseUrl parse = values::receiver_url);

}  // namespace runnerwatch::config
