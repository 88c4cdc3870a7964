#pragma once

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
void read_actions(const Setting& section, Config& config);
void read_http(const Setting& section, Config& config);

// After `http`, and only for the daemon: a command reads that file when it is asked for the token.
void read_login_secrets(const Setting& root, Config& config);
// From a section's `token_file` or `app`.
github::Credential read_credential(const Setting& section);
// From a service's `headers`, `basic_auth` and `token_file`.
http::Headers read_request_headers(const Setting& section);

}  // namespace runnerwatch::config
