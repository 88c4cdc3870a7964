#pragma once

#include <string>

#include "sim/world.h"

namespace runnerwatch::scale {

// A healthy fleet that keeps itself at work.
class Workload {
 public:
  Workload() = default;
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;
  virtual ~Workload() = default;

  // Call it every second.
  virtual void tick() = 0;
  virtual sim::Runner& idle_static_runner() = 0;
  virtual std::string busy_repo() = 0;
};

}  // namespace runnerwatch::scale
