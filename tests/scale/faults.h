#pragma once

#include <functional>
#include <string>

#include "scale/busy_fleet.h"

namespace runnerwatch::scale {

struct Fault {
  std::string name;
  std::string kind;     // Of the incident that it must bring.
  std::string subject;  // A runner that the incident must name, or else its pool.
  Duration bound{};
  std::function<void()> mend;
};

inline constexpr int sorts_of_fault = 9;

// The `number`th, going through the sorts in turn.
Fault inject(int number, sim::World& world, BusyFleet& fleet);
// A static runner goes offline, idle or in mid-job, where jobs can't be read. So each has the bound of an idle one.
Fault kill_a_machine(int number, sim::World& world, BusyFleet& fleet);

}  // namespace runnerwatch::scale
