#pragma once

#include "actions/perform/actor.h"
#include "core/dispatcher.h"
#include "core/history.h"
#include "core/journal.h"
#include "core/other_sites.h"
#include "github/schedule/poller.h"
#include "machines/watcher.h"
#include "metrics/fleet_metrics.h"

namespace runnerwatch::core {

// What a monitor takes over from the one before it.
struct State {
  fleet::Fleet fleet;
  github::Kept reading;
  alert::IncidentBook::Memory book;
  std::map<std::string, Dispatcher::Memory> destinations;
  actions::Memory actions;
};

// What a step has changed that must be stored before any of it is sent.
enum class Change { none, deliveries, incidents };

// The whole way from GitHub's replies to the receivers' requests, with no socket, clock or disk.
// Call `advance` at `next_wake`, and after handing over each result.
class Monitor {
 public:
  struct Step {
    Change change = Change::none;
    std::vector<http::Call> github;
    // To GitHub too, but only if the change has been stored. Otherwise they go to `withhold`.
    std::vector<http::Call> writes;
    std::vector<http::Call> prometheus;
    notify::Outgoing receivers;
  };

  Monitor(const Options& options, State state, Time now, std::uint64_t seed);
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;

  Step advance(Time now);
  Time next_wake(Time now) const;
  static void withhold(const std::vector<http::Call>& writes, Time now);

  void reconfigure(const Options& options);
  // Returns false if its repository isn't watched.
  bool take_hint(fleet::JobHint hint, Time now);
  // For a plan that reads nothing.
  fleet::Observer& observer() { return observer_; }
  const alert::Silence& add_silence(alert::Silence silence, Time now);
  bool expire_silence(const std::string& id, Time now);
  // Null if no such incident or story is open.
  const alert::Incident* acknowledge(const std::string& id, const std::string& by, Time now);
  // To each receiver that `is_owed_a_summary`.
  void send_summary(const std::vector<std::string>& headlines, Time now);
  // Throws actions::BadRequest.
  std::vector<const actions::Action*> ask_for(const actions::Request& request, Time now);

  github::Inquiries& inquiries() { return poller_.inquiries(); }

  // For whoever stores it to clear.
  History& history();

  // In place of `advance`, a command reads until the poller is exhausted, and then concludes.
  std::vector<http::Call> read(Time now);
  void conclude(Time now);

  fleet::Overview overview(Time now) const { return {fleet_, now, poller_.lateness()}; }
  std::vector<const alert::Incident*> incidents() const { return book_.open(); }
  bool ready() const { return ready_; }
  bool is_dry_run() const { return options_.dry_run; }
  const fleet::Fleet& fleet() const { return fleet_; }
  const github::Poller& poller() const { return poller_; }
  const alert::IncidentBook& book() const { return book_; }
  const Dispatcher& dispatcher() const { return dispatcher_; }
  const actions::Actor& actor() const { return actor_; }
  const Heartbeat& heartbeat() const { return heartbeat_; }
  const metrics::FleetMetrics& fleet_metrics() const { return metrics_; }

 private:
  void start_over();
  void evaluate(Time now, Step& step);
  void learn_from_incidents();
  void configure_actor();
  void act(const fleet::Overview& seen, alert::IncidentBook::Changes& changes);
  void take_change();

  Options options_;
  fleet::Observer observer_;
  const fleet::Fleet& fleet_ = observer_.fleet();
  github::Poller poller_;
  machines::Watcher machines_{observer_};
  alert::IncidentBook book_;
  Dispatcher dispatcher_;
  actions::Actor actor_;
  Heartbeat heartbeat_;
  StatusPageReader status_page_;
  History history_;
  metrics::FleetMetrics metrics_;
  Journal journal_;
  Timeline timeline_;
  Time evaluated_at_;
  Time evaluate_at_ = long_ago;
  Change change_ = Change::none;
  bool ready_ = false;
};

}  // namespace runnerwatch::core
