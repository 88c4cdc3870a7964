#pragma once

#include <vector>

#include "alert/incidents/incident_book.h"
#include "core/dispatcher.h"
#include "core/heartbeat.h"
#include "core/history.h"
#include "core/journal.h"
#include "core/options.h"
#include "core/status_page_reader.h"
#include "github/schedule/poller.h"
#include "machines/watcher.h"
#include "metrics/fleet_metrics.h"

namespace runnerwatch::core {

// What a monitor takes over from the one before it.
struct State {
  fleet::Fleet fleet;
  github::Kept reading;
  alert::IncidentBook::Memory book;
  std::map<std::string, Audiences::Memory> audiences;
};

// How much has changed since the state was last stored.
// With `routine` only the fleet has, and no message rests on that, so a part of it may wait for the next time.
// With `news` a large fleet's incidents have, and what they name must be stored with them.
enum class Unsaved { nothing, alerts, routine, news, everything };

// The whole way from GitHub's replies to the receivers' requests, with no socket, clock or disk.
// Call `advance` at `next_wake`, and after handing over each result.
class Monitor {
 public:
  // Store what is unsaved before sending any of it.
  struct Step {
    Unsaved unsaved = Unsaved::nothing;
    std::vector<http::Call> github;
    std::vector<http::Call> prometheus;
    notify::Outgoing receivers;
  };

  Monitor(const Options& options, State state, Time now, std::uint64_t seed);
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;

  Step advance(Time now);
  Time next_wake(Time now) const;

  void reconfigure(const Options& options);
  // Returns false if its repository isn't watched.
  bool take_hint(fleet::JobHint hint, Time now);
  // For a plan that reads nothing.
  void observe(const std::function<void(fleet::Fleet&)>& show) { show(fleet_); }
  const alert::Silence& add_silence(alert::Silence silence, Time now);
  bool expire_silence(const std::string& id, Time now);

  github::Inquiries& inquiries() { return poller_.inquiries(); }

  // For whoever stores it to clear.
  History& history();
  // Someone is about to read it, so the next step stores it.
  void want_history_stored() { history_is_wanted_ = true; }

  // A plan that is read once is judged only here, when the poller is exhausted.
  void conclude(Time now);

  fleet::Survey survey(Time now) const { return {fleet_, now, poller_.lateness()}; }
  std::vector<const alert::Incident*> incidents() const { return book_.open(); }
  bool ready() const { return ready_; }
  bool is_dry_run() const { return options_.dry_run; }
  const fleet::Fleet& fleet() const { return fleet_; }
  const github::Poller& poller() const { return poller_; }
  const alert::IncidentBook& book() const { return book_; }
  const Audiences& audiences() const { return audiences_; }
  const Heartbeat& heartbeat() const { return heartbeat_; }
  const metrics::FleetMetrics& fleet_metrics() const { return metrics_; }

 private:
  void start_over();
  void evaluate(Time now, Step& step);
  void settle_blame();
  void evaluate_and_store_soon();
  void store(Time now, Unsaved how_much, Step& step);

  Options options_;
  fleet::Fleet fleet_;
  github::Poller poller_;
  machines::Watcher machines_{fleet_};
  alert::IncidentBook book_;
  Audiences audiences_;
  Heartbeat heartbeat_;
  StatusPageReader status_page_;
  History history_;
  metrics::FleetMetrics metrics_;
  Journal journal_;
  Chronicle chronicle_;
  Time evaluated_at_;
  Time evaluate_at_;
  Time store_at_ = long_ago;
  bool ready_ = false;
  bool history_is_wanted_ = false;
};

}  // namespace runnerwatch::core
