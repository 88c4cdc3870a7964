#pragma once

#include <string>

#include "footprint/live_fleet.h"

namespace runnerwatch::footprint {

struct Timing {
  double median_ms = 0;
  double p99_ms = 0;
  double per_second = 0;
};

struct Footprint {
  double halfway_mib = 0;
  double final_mib = 0;
  double peak_mib = 0;
  double cpu_percent = 0;  // Of one core.
  double requests_per_minute = 0;
  double runners = 0;
  double incidents = 0;
  double longest_stall_ms = 0;
  double longest_flush_ms = 0;
  double stall_with_incident_ms = 0;
  std::size_t series = 0;
  Timing scrape;
  Timing static_file;
  Timing webhooks;
  Timing discarded_posts;
};

// Runs the program against a live fleet: a minute to settle, then `length` with a scrape every 30 s, then an incident,
// then the timings.
Footprint measure(const std::string& program, const Shape& shape, Access access, Duration length);

}  // namespace runnerwatch::footprint
