#pragma once

#include <string>
#include <vector>

#include "detect/finding.h"
#include "fleet/survey.h"

namespace runnerwatch::detect {

// A runner that is offline, has vanished in mid-job, or whose job GitHub ended because it was gone.
struct Loss {
  std::string runner;
  bool ephemeral = false;
  Time since;
  const fleet::RunnerView* offline = nullptr;  // If it is listed so now.
  const fleet::Job* job = nullptr;
};

// The oldest first. What the pool's `open` finding names stays lost while its evidence changes from one sort to the
// next.
std::vector<Loss> losses_in(const fleet::Survey& survey, const fleet::ScopedName& pool, const Finding* open);

}  // namespace runnerwatch::detect
