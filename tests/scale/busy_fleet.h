#pragma once

#include <functional>
#include <map>
#include <random>

#include "scale/workload.h"
#include "sim/world.h"

namespace runnerwatch::scale {

struct Size {
  const char* name;
  int static_runners;
  int ephemeral_runners;  // At work.
  int repos;
  int busy_repos;
  bool scale_sets = true;  // Else the ephemeral runners are unmarked machines.
};

inline constexpr Size small{"small", 20, 20, 10, 3};
inline constexpr Size medium{"medium", 100, 200, 100, 10};
inline constexpr Size large{"large", 300, 1'700, 1'000, 50};
inline constexpr Size large_with_machines{"large, with machines", 300, 1'700, 1'000, 50, false};
inline constexpr Size huge{"huge", 1'500, 8'500, 1'000, 50};
inline constexpr Size tenfold{"tenfold", 3'000, 17'000, 10'000, 500};

// A healthy fleet that keeps its ephemeral runners and two thirds of its static ones at work. Runs have 10 jobs, which
// wait 5 to 60 s and take 10 to 30 minutes, and 4% of which fail.
class BusyFleet final : public Workload {
 public:
  BusyFleet(sim::World& world, const Size& size, std::uint64_t seed);

  void tick() override;
  // Takes a running job that passes the test out of the fleet's hands. Null if there is none.
  sim::Job* take_over(const std::function<bool(const sim::Job&)>& test);

  sim::Runner& idle_static_runner() override;
  std::string busy_repo() override;
  std::string idle_repo();

  bool makes_runs = true;

 private:
  Duration between(Duration least, Duration most);
  std::vector<sim::Job*> new_run(Duration age);
  void start(sim::Job& job, Duration age, Duration left);

  sim::World& world_;
  Size size_;
  std::mt19937_64 random_;
  std::vector<sim::Runner*> static_;
  std::multimap<Time, sim::Job*> waiting_;  // By when each starts.
  std::multimap<Time, sim::Job*> running_;  // By when each ends.
  int on_static_ = 0;
};

}  // namespace runnerwatch::scale
