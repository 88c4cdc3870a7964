#pragma once

#include <deque>
#include <random>

#include "virtual_time/scenario.h"

namespace runnerwatch::showcase {

// As `Company` sets them, for a daemon that takes over its state.
// A format, for the GPU pool's queue_wait.
inline constexpr std::string_view pools_in_yaml = R"(
pools:
  - {{name: builders, labels: [linux], cost_per_hour: 0.38, queue_wait: 10m}}
  - {{name: gpu, labels: [gpu], cost_per_hour: 2.9, queue_wait: {}}}
  - {{name: macs, labels: [macos], cost_per_hour: 1.1, queue_wait: 10m}}
  - {{name: k8s, labels: [k8s], cost_per_hour: 0.17, queue_wait: 10m}}
)";

inline const sim::Labels gpu_labels{"self-hosted", "gpu"};

// A small company's fleet, busy in office hours, for the demo and the page's tests.
class Company {
 public:
  explicit Company(test::Scenario& scenario);

  void work_for(Duration length);
  // With the faults of the last twelve days, as far as they fit. At its end nothing is running.
  void play_past(Time until);

  // The jobs on these runners fail ten minutes later.
  void lose(const std::vector<sim::Runner*>& runners);
  void evict_pods();

  std::vector<sim::Runner*> builders;
  std::vector<sim::Runner*> macs;
  sim::Runner* dgx = nullptr;
  bool makes_runs = true;

 private:
  struct End {
    sim::Job* job = nullptr;
    std::string annotation;  // Empty if it passes.
  };

  void tick();
  void push_a_change();
  bool start(sim::Job& job);
  void outage(const std::vector<sim::Runner*>& runners, Duration length);

  void typo();
  http::Response answer_as_prometheus(const http::Request& request) const;

  test::Scenario& scenario_;
  sim::World& world_;
  std::mt19937_64 random_{7};  // NOLINT(bugprone-random-generator-seed): the same story each time.
  std::deque<sim::Job*> waiting_;
  std::multimap<Time, End> running_;
  std::map<std::string, Time> evicted_;
  const sim::Runner* full_disk_ = nullptr;
};

}  // namespace runnerwatch::showcase
