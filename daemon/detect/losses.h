#pragma once

#include "detect/detector.h"

namespace runnerwatch::detect {

// A runner that is offline, has vanished in mid-job, or whose job GitHub ended because it was gone.
struct Loss {
  std::string runner;
  bool ephemeral = false;
  Time since;
  const fleet::RunnerView* offline = nullptr;  // If it is listed so now.
  const fleet::Job* job = nullptr;
  const fleet::LeaverView* left = nullptr;  // If it has left the list between jobs.
};

// The oldest first. What the pool's `open` finding names stays lost while its evidence changes from one sort to the
// next.
std::vector<Loss> losses_in(const fleet::Overview& overview, const fleet::ScopedName& pool, const Finding* open);

// Runners are taken away on purpose too, so those that have left the list are lost only while jobs wait for the rest.
void add_missed_leavers(std::vector<Loss>& losses, const fleet::Overview& overview, const fleet::ScopedName& pool,
                        const OpenFindings& open);

}  // namespace runnerwatch::detect
