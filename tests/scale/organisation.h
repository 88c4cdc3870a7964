#pragma once

#include <map>
#include <random>

#include "scale/day.h"
#include "scale/workload.h"

namespace runnerwatch::scale {

// 300 busy repositories, and four runs in five on GitHub's own runners. The others have 1 to 7 jobs of 1 to 3 minutes,
// which keep the static runners 60% busy.
class Organisation final : public Workload {
 public:
  Organisation(sim::World& world, int runners, std::uint64_t seed);

  void tick() override;
  sim::Runner& idle_static_runner() override;
  std::string busy_repo() override;
  sim::Run& new_run(const std::string& workflow);
  // Takes a running self-hosted job out of its hands.
  sim::Job& take_over();
  std::size_t jobs_ended_before(Time time) const;

 private:
  void push();
  void advance(sim::Job& job);
  void put_off(sim::Job& job, int least_seconds, int most_seconds);

  sim::World& world_;
  std::mt19937_64 random_;
  std::vector<sim::Runner*> runners_;
  Time next_run_ = world_.now;
  std::multimap<Time, sim::Job*> due_;
  std::vector<Time> ends_;  // Of self-hosted jobs.
};

struct OrdinaryDay {
  int faults = 0;
  Duration slowest_stuck_job{};
  Duration slowest_lost_job{};
  std::vector<std::string> false_alarms;
  double counted = 0;  // Of the jobs that ended over 15 minutes before the end.
  std::int64_t runs_said_to_be_left_out = 0;
  std::size_t runs_an_hour = 0;
  std::size_t charged_an_hour = 0;  // After the first, as is the next.
  std::map<std::string, std::size_t> charged_by_reason;
  std::vector<std::size_t> runs_held;  // At the end of each hour.
};

// From the second hour on, a hosted workflow asks for a mistyped label, and a runner restarts in mid-job, every hour.
OrdinaryDay play_organisation(int runners, Duration length, std::uint64_t seed);
// The charged requests an hour that `doctor` projects for it.
std::int64_t projected_for_organisation(int runners, std::uint64_t seed);

}  // namespace runnerwatch::scale
