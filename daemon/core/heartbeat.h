#pragma once

#include <optional>
#include <string>

#include "fleet/facts/overview.h"
#include "http/call.h"

namespace runnerwatch::core {

// Pings a dead man's switch, and only while every scope can be seen.
class Heartbeat {
 public:
  std::optional<http::Call> ping_if_due(const std::string& url, const fleet::Overview& overview);

  // Why the last ping failed; empty if it didn't.
  const std::string& error() const { return error_; }

 private:
  void take(const http::Result& result);

  Time pinged_at_ = long_ago;
  bool in_flight_ = false;
  std::string error_;
};

}  // namespace runnerwatch::core
