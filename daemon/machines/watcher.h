#pragma once

#include "fleet/observe/observer.h"
#include "machines/round.h"

namespace runnerwatch::machines {

// For so long after a loss more may be learnt of it: a machine comes back, or runnerwatch-host tells a hang.
Duration time_to_learn(const fleet::Policy& policy);

// Decides when to ask Prometheus about which runners, one round at a time, and hands the observer what it shows.
class Watcher {
 public:
  explicit Watcher(fleet::Observer& observer) : observer_(observer) {}

  // At each evaluation, with every runner that is lost now.
  void plan(const Options& options, const Losses& lost, Time now);
  std::vector<http::Call> advance();

 private:
  struct Asking {
    fleet::LossWindow window;
    Time due = long_ago;
    int rounds = 0;
  };

  void follow(const Losses& lost);
  void begin_round(Time now);
  void finish(const Round& round, Time now);

  fleet::Observer& observer_;
  const fleet::Fleet& fleet_ = observer_.fleet();
  Options options_;
  std::map<std::string, Asking> asking_;
  std::shared_ptr<Round> round_;
  bool in_flight_ = false;
  Time round_began_ = long_ago;
  Time counted_at_ = long_ago;
};

}  // namespace runnerwatch::machines
