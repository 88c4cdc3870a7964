#pragma once

#include <functional>

#include "http/message.h"

namespace runnerwatch::http {

// A request that the pure core wants sent, and where its result goes.
struct Call {
  Request request;
  std::function<void(const Result& result, Time now)> done;
  const char* why = "";  // For the debug log.
};

}  // namespace runnerwatch::http
