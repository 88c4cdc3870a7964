#include "github/api/clock.h"

#include "base/text.h"
#include "github/api/failure.h"

namespace runnerwatch::github {

Duration clock_lead(Duration estimate, const http::Response& response, Time sent, Time received) {
  const auto date = http::date_of(response);
  // An error may come from a proxy with a clock of its own. A 401 may be all that an App with a wrong clock gets.
  if (!date || (response.status >= 400 && response.status != 401)) return estimate;
  if (is_web_page(response)) return estimate;
  const Duration at_least = *date - received;
  const Duration at_most = *date + 1s - sent;
  constexpr Duration jitter = 50ms;
  return estimate + jitter < at_least || estimate - jitter > at_most ? at_least : estimate;
}

std::optional<Time> token_expiry(const http::Response& response, Time github_now) {
  // "2026-12-25 09:00:00 UTC", or with an offset such as -0700.
  const auto parts = split(http::header(response.headers, "GitHub-Authentication-Token-Expiration"), ' ');
  if (parts.size() != 3 || is_web_page(response)) return std::nullopt;
  const auto expires = parse_iso_time(parts[0] + "T" + parts[1] + (parts[2] == "UTC" ? "Z" : parts[2]));
  // The header has been seen to hold the current time.
  return expires > github_now + 2min ? expires : std::nullopt;
}

}  // namespace runnerwatch::github
