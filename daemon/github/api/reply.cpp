#include "github/api/reply.h"

#include <fmt/format.h>

#include "base/secrets.h"
#include "base/text.h"

namespace runnerwatch::github {
namespace {

using fleet::Trouble;

using http::without_query;

std::string quoted_message(const http::Response& response, const std::string& token) {
  const std::string message = decode_error_message(response.body);
  // A proxy's error page may repeat the request's headers.
  if (message.empty() || contains(message, token)) return "";
  return fmt::format(" ({})", shorten(without_secrets(message), 200));
}

}  // namespace

bool is_web_page(const http::Response& response) { return response.status == 200 && http::holds_markup(response); }

bool is_rate_limit(const http::Response& response) {
  if (response.status != 403) return response.status == 429;
  return !http::header(response.headers, "Retry-After").empty() ||
         http::header(response.headers, "X-RateLimit-Remaining") == "0" ||
         contains(lower(decode_error_message(response.body)), "rate limit");
}

bool lacks_permission(const http::Response& response) {
  const std::string message = decode_error_message(response.body);
  return response.status == 403 && (contains(message, "not accessible") || contains(message, "rights"));
}

fleet::Failure failure_of(const http::Error& error) {
  return {Trouble::unreachable, error.message,
          error.untrusted_certificate
              ? "Check the host in github.api_url. If a private authority signs its certificate, set github.ca_file."
              : "Check this machine's network and github.api_url, then GitHub's status page."};
}

fleet::Failure failure_of(const http::Response& response, Endpoint endpoint, const std::string& path,
                          const std::string& token) {
  const std::string said = quoted_message(response, token);
  if (response.status == 401) {
    return {Trouble::unauthorized, "GitHub refused the token with 401" + said,
            token.starts_with("ghs_") ? "Check that the App is still installed, and not suspended."
                                      : "The token is wrong, expired or revoked. Replace it and restart runnerwatch."};
  }
  const std::string message = fmt::format("GitHub answered {}{} for {}", response.status, said, without_query(path));
  if (is_rate_limit(response)) {
    return {Trouble::rate_limited, message,
            "Reading resumes when GitHub allows. If this recurs, find what else uses this account's tokens, or lower "
            "github.max_requests_per_minute."};
  }
  if (response.status == 403 || response.status == 404 || response.status == 410 || response.status == 451) {
    const bool missing = response.status == 404 || response.status == 410;
    return {missing ? Trouble::not_found : Trouble::forbidden, message,
            fmt::format("Check {}the token's permissions: {}.", missing ? "the name, github.api_url and " : "",
                        info(endpoint).permission)};
  }
  if (response.status >= 500) {
    return {Trouble::server_error, message, "See GitHub's status page. Reading resumes by itself."};
  }
  return {Trouble::bad_reply, message, "Check github.api_url, and any proxy on the way to it."};
}

fleet::Failure bad_reply(const std::string& path, std::string_view cause) {
  return {Trouble::bad_reply, fmt::format("can't use the reply for {}: {}", without_query(path), cause),
          "Check that github.api_url is the REST API (on GitHub Enterprise Server it ends in /api/v3), and any proxy "
          "on the way to it."};
}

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
