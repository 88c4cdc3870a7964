#pragma once

#include "base/time.h"

namespace runnerwatch::alert {

struct Timing {
  Duration group_wait = 30s;
  Duration update_every = 5min;
  Duration resolve_after = 2min;
  Duration repeat = 4h;

  bool operator==(const Timing&) const = default;
};

}  // namespace runnerwatch::alert
