#pragma once

#include "accuracy/workload.h"

namespace runnerwatch::accuracy {

inline constexpr Duration traces_last = 45min;

// Notes as a fault whatever the fleet comes to, whichever injections or noise brought it about: waiting jobs, offline
// machines, lost jobs, pools that are short, and machines that keep dropping off.
class Truth {
 public:
  Truth(Stage& stage, const Workload& workload) : stage_(stage), workload_(workload) {}

  // Of each tick. A job that starts in it has waited until then.
  void before_changes();
  void after_changes();

 private:
  struct Machine {
    Fault* offline = nullptr;
    Fault* flapping = nullptr;
    std::vector<Time> drops;
  };

  struct Episodes {
    Fault* wait = nullptr;
    Time last_starved = long_ago;
    Time stalled_since = never;
    Time last_shorthanded = long_ago;
    Fault* excuse = nullptr;
    Fault* shortage = nullptr;
    std::vector<Fault*> losses;
    std::set<const sim::Job*> noted_losses;
  };

  Fault& begin(const char* kind, const std::string& pool, const char* story, Time began);
  std::string why_waiting(const Pool& pool) const;
  void note_waits(const Pool& pool, Episodes& episodes);
  void note_crowd(const Pool& pool, Episodes& episodes);
  void note_shortage(const Pool& pool, Fault*& fault);
  void note_losses(Pool& pool, Episodes& episodes);
  void note_machine(const Pool& pool, const sim::Runner& runner);
  void note_drop(const Pool& pool, const sim::Runner& runner, Machine& machine);

  Stage& stage_;
  const Workload& workload_;
  std::map<const Pool*, Episodes> episodes_;
  std::map<const sim::Runner*, Machine> machines_;
};

}  // namespace runnerwatch::accuracy
