#pragma once

#include <deque>
#include <vector>

#include "alert/incident_book.h"
#include "core/journal.h"
#include "core/options.h"
#include "github/poller.h"
#include "metrics/fleet_metrics.h"
#include "notify/outbox.h"

namespace runnerwatch::core {

// The whole way from GitHub's replies to the receivers' requests, with no socket, clock or disk.
// Call `advance` at `next_wake`, and after handing over each result.
class Monitor {
 public:
  struct Calls {
    std::vector<http::Call> github;
    std::vector<http::Call> receivers;
  };

  struct Audience {
    alert::Announcer announcer;
    notify::Outbox outbox;
  };

  Monitor(const Options& options, Time now, std::uint64_t seed);
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;

  Calls advance(Time now);
  Time next_wake(Time now) const;

  // For a single reading: there is nothing more to read, and the incidents are final.
  bool finished() const { return finished_; }

  fleet::Survey survey(Time now) const { return {fleet_, now}; }
  std::vector<const alert::Incident*> incidents() const { return book_.open(); }
  bool ready() const { return ready_; }
  const github::Poller& poller() const { return poller_; }
  const std::deque<Audience>& audiences() const { return audiences_; }
  const metrics::FleetMetrics& fleet_metrics() const { return metrics_; }

 private:
  void evaluate(Time now);

  fleet::Fleet fleet_;
  github::Poller poller_;
  alert::IncidentBook book_;
  std::deque<Audience> audiences_;
  metrics::FleetMetrics metrics_;
  Journal journal_;
  Time evaluate_at_ = long_ago;
  bool ready_ = false;
  bool finished_ = false;
};

}  // namespace runnerwatch::core
