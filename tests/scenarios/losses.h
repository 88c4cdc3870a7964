#pragma once

#include "scenarios/stored.h"

namespace runnerwatch::test {

struct Losses : Stored {
  Losses() {
    add_repos(world, 3);
    world.repo("app");
    run_for(2min);
  }

  sim::Job& lose(sim::Run& run, sim::Runner& runner) {
    sim::Job& job = world.start(world.queue(run, runner.labels), runner);
    run_for(1min);
    return world.finish(job, "failure", {sim::said::lost});
  }

  boost::json::value lost(const std::string& parameters = "") {
    run_for(12min);
    return boost::json::parse(get("/api/v1/lost-jobs?" + parameters));
  }

  static Names ids_in(const boost::json::value& answer) {
    Names ids;
    for (const auto& job : answer.at("jobs").as_array()) ids.push_back(field(job, "id"));
    return ids;
  }

  sim::Runner& metal = world.add_runner("metal-1");
  sim::Runner& dgx = world.add_runner("dgx-1", gpu);
};

}  // namespace runnerwatch::test
