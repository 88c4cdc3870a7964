#pragma once

#include "fleet/facts/host_evidence.h"
#include "machines/signals.h"

namespace runnerwatch::machines {

struct LostRunner {
  const std::string& runner;
  std::string host_name;
  fleet::LossWindow window;
  const Whereabouts& whereabouts;
};

// The weightiest cause that shows on its own machine, at its own time.
std::optional<fleet::HostEvidence> infer(const LostRunner& lost, const Signals& signals, const Range& range);

}  // namespace runnerwatch::machines
