#pragma once

#include <string>
#include <vector>

#include "alert/incidents/incident.h"

namespace runnerwatch::alert {

// How far some incidents go together, with nothing counted twice.
struct Reach {
  std::size_t pools = 0;
  std::size_t queues = 0;  // Counted only where no incident is about pools.
  std::size_t runners = 0;
  std::size_t waiting = 0;
  std::size_t interrupted = 0;
  std::size_t repos = 0;
  Duration longest_wait{};
  bool has_overdue_job = false;

  std::size_t jobs() const { return waiting + interrupted; }
  void widen_to(const Reach& other);
};

Reach reach_of(const Incidents& incidents);

}  // namespace runnerwatch::alert
