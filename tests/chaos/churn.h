#pragma once

#include <random>

#include "virtual_time/scenario.h"

namespace runnerwatch::chaos {

// A small fleet to which anything may happen, all at once. Unlike a scored day it keeps no truth, so it serves
// only for what must hold whatever happens.
class Churn {
 public:
  Churn(test::Scenario& scenario, std::uint64_t seed);

  void run_for(Duration length);
  // From now on every runner is sound and every job is served.
  void mend();
  bool one_in(std::uint64_t odds) { return random_() % odds == 0; }
  std::uint64_t below(std::uint64_t bound) { return random_() % bound; }

 private:
  void add_machine(const std::string& pool);
  void push();
  void move_on(sim::Job& job);
  void end(sim::Job& job);
  void break_something();
  void delete_old_runs();

  test::Scenario& scenario_;
  sim::World& world_;
  std::mt19937_64 random_;
  std::vector<sim::Runner*> machines_;
  std::vector<sim::Repo*> repos_;
  std::vector<sim::Job*> unfinished_;
  int names_ = 0;
  bool mended_ = false;
};

}  // namespace runnerwatch::chaos
