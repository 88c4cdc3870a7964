#pragma once

#include "host/installation.h"
#include "host/listener_log.h"
#include "host/processes.h"
#include "host/sockets.h"
#include "host/units.h"

namespace runnerwatch::host {

struct Disk {
  std::string_view holds;  // "its logs"
  std::uint64_t bytes = 0;
  std::uint64_t free_bytes = 0;
  std::uint64_t inodes = 0;  // 0 where the file system has no limit.
  std::uint64_t free_inodes = 0;
};

// All that the machine shows of one runner.
struct Observation {
  std::string directory;
  Time now;
  Time booted;
  Installation installation;
  bool is_in_a_container = false;
  std::optional<Listener> listener;
  std::optional<Traffic> traffic;
  std::optional<ListenerLog> log;
  bool newest_log_is_empty = false;
  bool was_registered_since = false;  // The listener's log.
  bool has_unread_log = false;        // One that is newer.
  UnitState unit;
  std::vector<Disk> disks;
};

// `unit` is the one that it was found by, if any. Throws Unreadable.
Observation observe(const std::string& directory, const std::string& unit, const std::vector<Listener>& listeners);

}  // namespace runnerwatch::host
