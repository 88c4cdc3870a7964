#pragma once

#include <functional>
#include <string>

#include <prometheus/collectable.h>

#include "core/monitor.h"

namespace runnerwatch::web {

// What has gone wrong around the monitor. Each is empty if nothing has.
struct Upkeep {
  std::string store_error;
  std::string set_aside;  // The path of a damaged state.
  std::string reload_error;
};

// What a request is answered from.
struct Context {
  core::Monitor& monitor;
  const prometheus::Collectable& process;  // Adds the process_ metrics.
  const Upkeep& upkeep;
  std::string admin_token;       // If it is empty, nothing may be changed.
  std::function<void()> commit;  // Stores a change, before it is confirmed.
  Time now;
};

}  // namespace runnerwatch::web
