#pragma once

#include "accuracy/workload.h"
#include "virtual_time/scenario.h"

namespace runnerwatch::accuracy {

struct ActingScore {
  int may_be_rerun = 0;  // Lost jobs of a pull request's first attempt, which nobody cancelled.
  int rerun = 0;
  int all_reruns = 0;
  int wrong_reruns = 0;  // Of jobs that failed through no fault of the fleet.
  int drains = 0;
  int wrong_drains = 0;
  int saved_jobs = 0;  // That a drained machine would have failed.
  std::vector<std::string> errors;

  void add(const ActingScore& other);
};

void allow_every_action(core::Options& options);

// Runs what the daemon re-runs, and plays the operator who returns a drained machine an hour later.
class Acting {
 public:
  Acting(test::Scenario& scenario, Stage& stage, Workload& workload);

  void step();
  ActingScore judge();

 private:
  bool was_lost(const sim::Job& job) const;
  void take_rerun(const sim::Job& failed, sim::Job& again);
  void note_drain(const sim::Runner& runner);

  test::Scenario& scenario_;
  Stage& stage_;
  Workload& workload_;
  std::set<sim::Id> rerun_;
  std::set<const sim::Runner*> drained_;
  ActingScore score_;
};

}  // namespace runnerwatch::accuracy
