#pragma once

#include "actions/decide/requests.h"
#include "actions/perform/task.h"

namespace runnerwatch::actions {

// Carries out the ledger's intents, one at a time. It has no socket and no clock.
class Actor {
 public:
  Actor(Memory memory, fleet::Observer& observer);

  // Must come before all else.
  void configure(const Options& options, const std::string& api_url);
  // What was known of another server.
  void start_over();

  // Decides what is to be done unasked.
  void review(const fleet::Overview& overview, const alert::Incidents& incidents, const alert::Timing& timing);
  // Throws BadRequest.
  std::vector<const Action*> take(const Request& request, const fleet::Overview& overview,
                                  const alert::Incidents& incidents);

  Calls advance(Time now);
  Time next_wake() const { return std::min(writer_.next_wake(), is_busy() ? never : next_turn_); }
  // Whether there is something new to store since the last call.
  bool take_changed() { return std::exchange(memory_.ledger.has_changed, false); }

  const Memory& memory() const { return memory_; }
  const Options& options() const { return options_; }

 private:
  bool is_busy() const { return task_ && !task_->has_ended(); }
  void begin_next(Time now);
  void begin(Action& action, Time now);

  Memory memory_;
  fleet::Observer& observer_;
  Options options_;
  Writer writer_;
  std::unique_ptr<Task> task_;
  bool is_in_doubt_ = true;
  Time reviewed_at_ = long_ago;
  Time next_turn_ = long_ago;
};

}  // namespace runnerwatch::actions
