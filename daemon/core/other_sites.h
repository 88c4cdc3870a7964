#pragma once

#include "fleet/facts/overview.h"
#include "fleet/observe/observer.h"
#include "http/message.h"

// The regular calls to sites other than the API and the receivers.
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

// Takes in what a status page answered.
void observe_status_page(fleet::StatusPage& page, const http::Result& result, Time now);

// Reads GitHub's status page. That is another site than the API, so it gets no token and spends no budget.
class StatusPageReader {
 public:
  std::optional<http::Call> read_if_due(const std::string& url, fleet::Observer& observer, Time now);

 private:
  std::string url_;
  Time asked_at_ = long_ago;
  bool in_flight_ = false;
};

}  // namespace runnerwatch::core
