#pragma once

#include <optional>
#include <string>

#include "fleet/observe/observer.h"
#include "http/call.h"

namespace runnerwatch::core {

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
