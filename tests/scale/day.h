#pragma once

#include <map>
#include <string>
#include <vector>

#include "scale/busy_fleet.h"
#include "virtual_time/scenario.h"

namespace runnerwatch::scale {

struct Day {
  struct Sort {
    int injected = 0;
    int late = 0;  // Or missed.
    Duration slowest{};
    Duration bound{};
  };

  Duration first_pass{};
  std::size_t requests = 0;
  std::size_t refused = 0;
  // Charged requests, in any 60 minutes.
  std::size_t most_in_an_hour = 0;
  std::size_t most_once_warm = 0;
  std::size_t mean_once_warm = 0;
  std::map<std::string, Sort> faults;
  std::vector<std::string> errors;
  int false_alarms = 0;
  int said_late = 0;                               // Of those, which is no error where a play is meant to be late.
  std::map<std::string, Duration> longest_delays;  // As the daemon reported them once warm, by fault.
  std::optional<Duration> first_said_late;
  std::map<std::string, std::size_t> charged_by_reason;  // An hour, once warm.
  std::vector<std::size_t> jobs_held;                    // At the end of each hour.

  int total(int Sort::* count) const;
};

struct Play {
  Size size = large;
  Duration length = one_day;
  Duration warm_after = 2h;
  bool faults = true;
  Duration between_faults = 20min + 7s;  // From the end of the first pass.
  Duration calm_end = 15min;             // No fault is injected in it, so that each has the time to be found.
  bool idle = false;
  bool webhooks = false;
  // 1% of the webhooks are lost, and all those of every fourth fault, which may then take three times as long.
  bool loses_webhooks = false;
  std::optional<Duration> webhooks_stop_after;  // From then on, only machines die.
  std::uint64_t seed = 1;
  std::function<void(test::Scenario&)> prepare;
};

// App 1234, with the most requests that GitHub gives one outside Enterprise Cloud.
void use_an_app(test::Scenario& scenario);

// The whole core against a busy fleet, in virtual time.
Day play(const Play& plan);

// The charged requests an hour that `doctor` projects for that fleet.
std::int64_t projected_requests(const Play& plan);
std::int64_t projection_for(test::Scenario& scenario);

// The most of these times, which are in order, that fall within any such span.
std::size_t most_within(const std::vector<Time>& times, Duration span);

void run_fleet(test::Scenario& scenario, Workload& fleet, Duration length);

}  // namespace runnerwatch::scale
