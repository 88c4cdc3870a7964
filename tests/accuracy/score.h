#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "accuracy/acting.h"
#include "accuracy/stage.h"
#include "core/options.h"

namespace runnerwatch::accuracy {

struct Score {
  struct Kind {
    int faults = 0;  // Those that the runbook promises to report.
    int missed = 0;
    int false_alarms = 0;
    int late = 0;
    Duration slowest{};  // After the fault's `earliest`, where a delay is promised.
  };

  struct Tally {
    int right = 0;
    int all = 0;

    void count(bool is_right) {
      right += is_right ? 1 : 0;
      ++all;
    }
    double share() const { return all == 0 ? 0 : static_cast<double>(right) / all; }
  };

  // A point of the curves: any fault, on either side of its threshold.
  struct Outcome {
    std::string_view fleet;
    std::string story;
    Duration length{};
    std::optional<int> size;
    bool detected = false;
  };

  struct OfFleet {
    int days = 0;
    int false_alarms = 0;
  };

  std::map<std::string, Kind> kinds;
  std::vector<Outcome> outcomes;
  std::map<std::string_view, OfFleet> fleets;
  Tally queue_causes;
  Tally job_causes;
  int never_ended = 0;
  std::size_t jobs = 0;
  std::size_t slack_messages = 0;
  std::size_t webhook_events = 0;
  std::vector<std::string> errors;
  ActingScore acting;

  int total(int Kind::* measure) const;
  bool meets_targets() const;
  void add(const Score& other);
};

using Adjustment = std::function<void(core::Options&)>;

// Plays a day of the fleet that the seed stands for through the whole core, and compares its incidents with the truth.
// With a state file, the monitor is also killed and restarted about once an hour.
Score score_day(std::uint64_t seed, Weather weather, const Adjustment& adjust = {}, const std::string& state_file = "",
                Duration length = one_day);

}  // namespace runnerwatch::accuracy
