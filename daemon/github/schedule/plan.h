#pragma once

#include "fleet/facts/fleet.h"
#include "github/api/options.h"
#include "github/api/run_link.h"

namespace runnerwatch::github {

// How busy a scope is, from the newest runs of a sample of its repositories.
struct Activity {
  std::size_t sampled_repos = 0;
  std::size_t active_repos = 0;              // With a run in the last week.
  std::map<std::int64_t, std::size_t> runs;  // By how many hours ago they were created, within that week.
  std::size_t finished_runs = 0;
  std::size_t failed_runs = 0;
  Duration run_time{};        // Of those that have finished.
  std::size_t read_runs = 0;  // A sample of those, whose jobs were read.
  std::size_t hosted_runs = 0;
};

using Activities = std::map<std::string, Activity>;  // By scope.

class Watch;
using Watches = std::vector<std::unique_ptr<Watch>>;

// What is read. A command chooses one, and no rule knows which.
struct Plan {
  std::function<Watches(const fleet::Fleet&)> watches;
  bool once = false;           // Each read is made once, as soon as the limits allow.
  std::optional<Focus> focus;  // What is to be explained.
};

Plan keep_watching();
Plan everything_once();
// The jobs of the last `fill_history`, and the runners.
Plan the_past_once();
// For a fleet that is told what to see in another way.
Plan read_nothing();
// In the only repository.
Plan one_run(Focus focus);
// Tries each permission and follows no job. `activities` must outlive the reading.
Plan trial(Activities& activities);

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
