#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "github/activity.h"
#include "github/run_link.h"

namespace runnerwatch::github {

class Watch;
using Watches = std::vector<std::unique_ptr<Watch>>;

// What is read. A command chooses one, and no rule knows which.
struct Plan {
  std::function<Watches(const fleet::Fleet&)> watches;
  bool once = false;  // Each read is made once, as soon as the limits allow.
};

Plan keep_watching();
Plan everything_once();
// In the only repository.
Plan one_run(Focus focus);
// Tries each permission and follows no job. `activities` must outlive the reading.
Plan trial(Activities& activities);

}  // namespace runnerwatch::github
