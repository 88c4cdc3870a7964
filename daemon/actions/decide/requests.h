#pragma once

#include "actions/decide/policy.h"

namespace runnerwatch::actions {

// What a person asks for.
struct Request {
  Kind kind = Kind::rerun;
  std::string by;
  std::string runner;
  std::string reason;
  std::optional<Duration> length;  // Of a drain; or for which what is pruned must have been offline.
  fleet::Id run = 0;
  fleet::Id job = 0;
  std::string story;  // In place of a run.
};

// Nothing has gone into the ledger.
struct BadRequest : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Throws BadRequest.
std::vector<const Action*> take_request(const Scene& scene, const Request& request);

}  // namespace runnerwatch::actions
