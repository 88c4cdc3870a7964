#pragma once

#include <functional>
#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "sim/github.h"

// A simulated day with known truth. Nothing here uses the daemon's model or rules: it knows only what it did, and
// what the documentation promises.
namespace runnerwatch::accuracy {

inline constexpr Duration tick = 5s;

// Something that is wrong, and what should be said of it.
struct Fault {
  std::string kind;
  std::string pool;   // Empty for kinds that span a scope.
  std::string cause;  // Empty if the kind has none.
  std::string story;
  Time earliest;         // An incident before this is a false alarm.
  Time due = never;      // Where a delay is promised.
  Time until = never;    // When it was put right, and its traces have aged out.
  bool outlasts = true;  // If not, it may be reported, but need not be.
};

struct Pool {
  std::string name;  // As the daemon should call it.
  sim::Labels asked;
  std::string queue;  // As the daemon should call the pool of its queue.
  double load = 0;    // Jobs at work at the busiest hour.
  bool autoscaled = false;
  bool scale_set = false;
  double loss_rate = 0;  // Of jobs, in the normal course of things.

  std::vector<sim::Runner*> machines;
  std::vector<sim::Job*> waiting;
  std::string pod_version = "2.319.0";
  bool halted = false;
  std::string why_waiting = "all_busy";
};

// What the workload, the noise and the faults share.
class Stage {
 public:
  Stage(sim::World& the_world, sim::GitHub& the_github, std::uint64_t seed)
      : world(the_world), github(the_github), random_(seed) {}

  bool chance(double probability) { return static_cast<double>(random_() >> 11) < probability * 0x1p53; }
  // Whether something that happens about once in `period` happens in this tick.
  bool once_in(Duration period) { return chance(to_seconds(tick) / to_seconds(period)); }
  int number(int least, int most) { return least + static_cast<int>(random_() % (most - least + 1)); }
  Duration between(Duration least, Duration most) {
    return tick * number(static_cast<int>(least / tick), static_cast<int>(most / tick));
  }
  template <typename List>
  auto& one_of(List& list) {
    return list[number(0, static_cast<int>(list.size()) - 1)];
  }

  void after(Duration delay, std::function<void()> action) { agenda_.emplace(world.now + delay, std::move(action)); }
  void do_what_is_due() {
    while (!agenda_.empty() && agenda_.begin()->first <= world.now) agenda_.extract(agenda_.begin()).mapped()();
  }

  sim::World& world;
  sim::GitHub& github;
  std::deque<Pool> pools;
  std::deque<Fault> faults;
  std::map<sim::Id, std::string> job_causes;
  std::set<const sim::Runner*> reserved;  // They take no jobs, and the noise leaves them alone.
  bool outage = false;
  Time watched_since;

 private:
  std::mt19937_64 random_;  // The standard's distributions differ between libraries, so none is used.
  std::multimap<Time, std::function<void()>> agenda_;
};

}  // namespace runnerwatch::accuracy
