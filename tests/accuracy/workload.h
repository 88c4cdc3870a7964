#pragma once

#include "accuracy/stage.h"

namespace runnerwatch::accuracy {

bool is_drained(const sim::World& world, const sim::Runner& runner);

// People pushing changes by day and night, GitHub handing out jobs, and autoscalers starting pods.
class Workload {
 public:
  explicit Workload(Stage& stage) : stage_(stage) {}

  void step();

  sim::Run& push(Pool& pool, int jobs, const std::string& repo = "app");
  void enqueue(Pool& pool, sim::Job& job);
  void end(sim::Job& job, const std::string& conclusion, const std::string& cause,
           std::vector<std::string> annotations = {});
  void cancel_waiting(Pool& pool);
  // Its job, if it has one, stands still, and GitHub fails it ten minutes later.
  void kill(sim::Runner& runner);

  std::vector<sim::Job*> running_in(const Pool& pool) const;
  sim::Job* job_on(const sim::Runner& runner) const;

  std::set<const sim::Job*> hung;
  std::map<sim::Id, Duration> lengths;  // For jobs that are not of the usual length.
  sim::Runner* black_hole = nullptr;    // It fails each job at once, and so is first in line for the next.
  int swallowed = 0;
  int appetite = 0;                    // After so many it is mended.
  std::set<std::string> broken_repos;  // All their jobs fail.
  int breakages = 0;
  std::map<std::string, std::set<sim::Id>> spoilt_runs;  // By pool, while all repositories are broken.
  std::set<sim::Id> spoilt_jobs;                         // By a machine, or by their pool.
  bool has_pull_requests = false;
  int saved_jobs = 0;  // From a black hole that was drained.

 private:
  struct Work {
    sim::Job* job;
    Pool* pool;
    Time ends;
    Time step_ends;
  };

  void arrive(Pool& pool);
  void dispatch(Pool& pool);
  void dispatch_to_static(Pool& pool);
  void start_pod(Pool& pool, sim::Job& job);
  void begin(Pool& pool, sim::Job& job, sim::Runner& runner);
  void conclude(sim::Job& job);
  Duration next_step(const sim::Job& job);

  Stage& stage_;
  std::map<sim::Id, Work> running_;
  std::map<sim::Id, const Pool*> has_pod_;
  std::map<const sim::Job*, Pool*> killed_;
  std::set<sim::Id> bad_changes_;
};

}  // namespace runnerwatch::accuracy
