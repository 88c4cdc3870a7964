#pragma once

#include <vector>

#include "alert/announcer.h"
#include "fleet/policy.h"
#include "github/options.h"
#include "notify/receiver.h"

namespace runnerwatch::core {

struct Options {
  github::Options github;
  fleet::Policy policy;
  alert::Timing timing;
  std::vector<notify::ReceiverOptions> receivers;
};

}  // namespace runnerwatch::core
