#pragma once

#include "scenarios/stored.h"

namespace runnerwatch::test {

struct Acting : Stored {
  Acting() { allow_actions(options); }

  sim::Job& lose(sim::Run& run) {
    return world.finish(world.start(world.queue(run, {"k8s"}), world.add_pod("k8s")), "failure", {sim::said::lost});
  }

  sim::Job& fail_by_itself(sim::Run& run) {
    sim::Job& job = world.start(world.queue(run, {"k8s"}), world.add_pod("k8s"));
    job.output = {"FAILED tests/test_app.py::test_it - AssertionError"};
    return world.finish(job, "failure", {sim::said::exit_1});
  }

  // Of each action of that kind, the oldest first.
  Names outcomes(actions::Kind kind) const {
    Names found;
    for (const auto& [_, action] : monitor().actor().memory().ledger.actions) {
      if (action.kind == kind) found.emplace_back(name_of(action.outcome));
    }
    return found;
  }

  http::Response act(const std::string& fields) {
    http::Response response = ask("POST", "/api/v1/actions", "{" + fields + "}");
    run_for(20s);
    return response;
  }

  std::string ledger() const { return get("/api/v1/actions"); }
};

}  // namespace runnerwatch::test
