#include "github/clock.h"

namespace runnerwatch::github {

Duration clock_lead(Duration estimate, const http::Response& response, Time sent, Time received) {
  const auto date = parse_http_date(std::string(http::header(response.headers, "Date")));
  // An error may come from a proxy with a clock of its own.
  if (!date || response.status >= 400) return estimate;
  const Duration at_least = *date - received;
  const Duration at_most = *date + 1s - sent;
  constexpr Duration jitter = 50ms;
  return estimate + jitter < at_least || estimate - jitter > at_most ? at_least : estimate;
}

}  // namespace runnerwatch::github
