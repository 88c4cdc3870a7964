#pragma once

#include <bitset>
#include <string>

#include "base/time.h"

namespace runnerwatch::fleet {

// A weekly stretch of local time in which a pool is meant to be offline.
struct OffHours {
  std::bitset<7> days;    // On which it begins; Monday is 0.
  Duration from{};        // On the wall clock, since midnight.
  Duration to = one_day;  // On the next day if it is before `from`.
  std::string timezone = "UTC";

  bool covers(Time time) const;
};

bool is_time_zone(const std::string& name);

}  // namespace runnerwatch::fleet
