#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "base/time.h"

namespace runnerwatch::host {

// A live Runner.Listener.
struct Listener {
  int pid = 0;
  std::string home;
  bool is_suspended = false;
  Duration age{};
};

// What it has open.
struct Handles {
  std::set<std::uint64_t> files;  // Inodes, as are the sockets.
  std::set<std::uint64_t> sockets;
};

// Throws Unreadable if other users' processes are hidden.
std::vector<Listener> find_listeners();
// Empty unless this is its user, or root, and in its network namespace.
std::optional<Handles> handles_of(const Listener& listener);
Time boot_time();

}  // namespace runnerwatch::host
