#pragma once

#include "fleet/facts/fleet.h"
#include "github/api/options.h"
#include "github/schedule/plan.h"

namespace runnerwatch::github {

struct Forecast {
  // Charged in the busiest hour of the last week, to find faults on time. Fresher gauges take more where there is more.
  std::int64_t needed = 0;
  std::optional<std::int64_t> allowed;
  Duration offline_runner{};
  Duration waiting_job{};
  bool on_time = true;
  bool with_webhooks = false;
};

// What watching would ask of one credential, from a trial of the fleet.
Forecast forecast(const fleet::Fleet& fleet, const Activities& activities, const Options& options,
                  const std::string& credential);

}  // namespace runnerwatch::github
