#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "fleet/version.h"

namespace runnerwatch::fleet {

// The `detect` keys of the configuration.
struct Thresholds {
  Duration offline_after = 5min;
  Duration queue_wait = 10min;
  Duration blind_after = 5min;
  Duration failure_window = 30min;
  Duration forget_after = 7 * one_day;
  std::optional<Version> latest_version;  // Else GitHub's.
  unsigned versions_behind = 2;
  double lost_share = 0.02;
  double lost_share_critical = 0.10;

  Duration offline_after_in_job() const { return std::min<Duration>(offline_after, 2min); }
  bool operator==(const Thresholds&) const = default;
};

// What to watch, and what counts as wrong there.
struct Policy {
  std::vector<std::string> orgs;   // In lower case, as are the repositories.
  std::vector<std::string> repos;  // "owner/name"
  std::string web_url = "https://github.com";
  Duration interval = 30s;
  Thresholds detect;
  // There will be no second reading, so what the first one shows counts as lasting.
  bool single_reading = false;

  std::vector<std::string> watched() const {
    std::vector<std::string> all = orgs;
    all.insert(all.end(), repos.begin(), repos.end());
    return all;
  }
};

}  // namespace runnerwatch::fleet
