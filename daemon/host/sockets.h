#pragma once

#include <cstdint>
#include <set>

#include "base/time.h"

namespace runnerwatch::host {

// Of a process's established TCP connections, taken together.
struct Traffic {
  std::size_t connections = 0;
  Duration silent_for = Duration::max();      // Either way.
  Duration unanswered_for = Duration::max();  // Since any data came.
};

// It asks the kernel, and sends nothing on any network. Empty if the kernel won't say.
std::optional<Traffic> traffic_on(const std::set<std::uint64_t>& sockets);

}  // namespace runnerwatch::host
