#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "sim/github.h"

// A simulated day with known truth. Nothing here uses the daemon's model or rules: it knows only what it did, and
// what the documentation promises.
namespace runnerwatch::accuracy {

inline constexpr Duration tick = 5s;

// Calm days keep each fault well clear of its threshold and of the next fault, so any error on one is a broken promise.
// Rough days draw from both sides of each threshold, let faults overlap, and have long silent steps.
enum class Weather { calm, rough };

// Something that is wrong, and what should be said of it.
struct Fault {
  std::string kind;
  std::string pool;  // Empty for kinds that span a scope.
  std::string story;
  Time began;
  Time earliest = never;  // An incident before this is a false alarm.
  Time due = never;       // Where a delay is promised.
  Time until = never;     // When it was put right, and its traces have aged out.
  bool outlasts = true;   // If not, it may be reported, but need not be.
  // How bad it was: for how long, or else how many.
  Duration length{};
  bool has_a_length = true;
  std::optional<int> size;
  std::optional<int> failed_runs;  // Of a broken pool, which shows nothing while no job runs.
  std::set<std::string> runners;   // If there are any, the incident must name one.
  std::set<std::string> causes;    // Of a starved queue, around the time at which it was due.
};

struct Pool {
  enum class Scaler { none, scale_set, machines };
  enum class Halt { none, stopped, never_connect, refused };

  std::string key;   // What the faults know it by.
  std::string name;  // As the daemon should call it.
  sim::Labels asked;
  sim::Labels offered;
  std::string queue;  // As the daemon should call the pool of its queue.
  double load = 0;    // Jobs at work at the busiest hour.
  Scaler scaler = Scaler::none;
  double loss_rate = 0;  // Of jobs, in the normal course of things.
  double lost_share = 0.02;
  std::size_t min_online = 0;
  std::string dead_end;     // The cause, for a queue that nothing ever serves.
  bool is_crowded = false;  // Its jobs wait long on every afternoon.
  Duration longest_past_wait{};

  std::vector<sim::Runner*> machines;  // The static ones.
  std::vector<sim::Runner*> borrowed;  // Other pools' machines that have its labels too.
  std::vector<sim::Runner*> spares;    // Warm, and never used.
  std::vector<sim::Job*> waiting;
  std::deque<Time> job_ends;  // Of the last half hour.
  std::vector<const sim::Job*> lost;
  std::string pod_version = "2.319.0";
  Halt halt = Halt::none;
  std::size_t most_pods = SIZE_MAX;

  std::vector<sim::Runner*> servers() const;
  bool autoscaled() const { return scaler != Scaler::none; }
  bool is_sound() const { return halt == Halt::none && most_pods == SIZE_MAX && dead_end.empty(); }
};

// With the run's id for each *.
sim::Labels for_run(sim::Labels labels, const sim::Run& run);

// What the workload, the noise and the faults share.
class Stage {
 public:
  Stage(sim::World& the_world, sim::GitHub& the_github, std::uint64_t seed, Weather weather)
      : world(the_world), github(the_github), rough(weather == Weather::rough), random_(seed), reply_random_(~seed) {}

  bool chance(double probability) { return draw(random_, probability); }
  // Drawn apart, so that a seed is the same day whatever the daemon asks, and two versions can be compared on it.
  bool reply_chance(double probability) { return draw(reply_random_, probability); }
  // Whether something that happens about once in `period` happens in this tick.
  bool once_in(Duration period) { return chance(to_seconds(tick) / to_seconds(period)); }
  int number(int least, int most) { return least + static_cast<int>(random_() % (most - least + 1)); }
  Duration between(Duration least, Duration most) {
    return tick * number(static_cast<int>(least / tick), static_cast<int>(most / tick));
  }
  // As often twice as long as half as long.
  Duration scaled_between(Duration least, Duration most);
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
  const bool rough;
  std::deque<Pool> pools;
  std::deque<Fault> faults;
  std::map<sim::Id, std::string> job_causes;
  std::set<const sim::Runner*> reserved;  // They take no jobs, and the noise leaves them alone.
  std::set<const sim::Runner*> resting;   // Idle between two jobs.
  bool outage = false;
  std::vector<std::pair<Time, Time>> blackouts;  // When GitHub was down, or the token had expired.
  std::function<void(const std::string&)> replace_token;
  bool has_version_fault = false;
  Time watched_since = never;

 private:
  // The standard's distributions differ between libraries, so none is used.
  static bool draw(std::mt19937_64& random, double probability) {
    return static_cast<double>(random() >> 11) < probability * 0x1p53;
  }

  std::mt19937_64 random_;
  std::mt19937_64 reply_random_;
  std::multimap<Time, std::function<void()>> agenda_;
};

}  // namespace runnerwatch::accuracy
