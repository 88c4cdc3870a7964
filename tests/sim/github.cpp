#include "sim/github.h"

#include <algorithm>

#include <boost/url/parse.hpp>
#include <fmt/chrono.h>

#include "base/text.h"
#include "sim/logs.h"
#include "sim/writes.h"

namespace runnerwatch::sim {
namespace {

std::time_t whole_seconds(Time time) { return static_cast<std::time_t>(unix_seconds(time)); }

}  // namespace

http::Response GitHub::answer(const http::Request& request) {
  const auto url = boost::urls::parse_uri_reference(request.url).value();
  if (request.url.starts_with(log_store_url)) return answer_for_log(request);
  Target target{api_url, log_store_url, url.path()};
  if (constexpr std::string_view prefix = "/api/v3"; api_url.ends_with(prefix) && target.path.starts_with(prefix))
    target.path.erase(0, prefix.size());
  for (const auto& parameter : url.params()) target.query[parameter.key] = parameter.value;

  auto injected = fault ? fault(target) : std::nullopt;
  http::Response response = injected ? std::move(*injected) : admit(request, target);
  response.headers.emplace_back("Date", fmt::format("{:%a, %d %b %Y %T} GMT", fmt::gmtime(whole_seconds(world_.now))));
  log.push_back({world_.now, target.path, response.status});
  return response;
}

http::Response GitHub::answer_for_log(const http::Request& request) {
  log_store_requests.push_back(request);
  const std::string path = boost::urls::parse_uri_reference(request.url)->path();
  return stored_log(world_.jobs.at(parse_number<Id>(path.substr(1)).value()), http::header(request.headers, "Range"),
                    request.url.ends_with("&step"));
}

http::Response GitHub::admit(const http::Request& request, const Target& target) {
  if (target.path.starts_with("/app/") || target.path.starts_with("/app-manifests/"))
    return app.answer(request, target, world_.now);
  const std::string_view authorization = http::header(request.headers, "Authorization");
  const std::string given(authorization.starts_with("Bearer ") || authorization.starts_with("token ")
                              ? authorization.substr(authorization.find(' ') + 1)
                              : "");
  if (given == write_token) return request.method == "GET" ? conditional(request, target) : take_write(request, target);
  if (given != accepted_token && !other_accounts.contains(given) && !app.accepts(given, world_.now))
    return error_reply(401, "Bad credentials");
  if (request.method != "GET") {
    writes.push_back({world_.now, request.method + " " + target.path, 403});
    return error_reply(403, "Resource not accessible by personal access token");
  }
  if (!hourly_limit) return conditional(request, target);
  if (passes_a_secondary_limit()) return error_reply(429, "You have exceeded a secondary rate limit.");

  if (world_.now >= reset_) {
    if (reset_ != long_ago) used = 0;
    for (auto& [_, count] : other_accounts) count = reset_ == long_ago ? count : 0;
    reset_ = std::chrono::floor<std::chrono::seconds>(world_.now) + 1h;
  }
  int& count = other_accounts.contains(given) ? other_accounts[given] : used;
  const bool spent = count >= *hourly_limit;
  http::Response response = spent ? error_reply(403, "API rate limit exceeded") : conditional(request, target);
  if (!spent && response.status != 304) ++count;
  response.headers.emplace_back("X-RateLimit-Limit", std::to_string(*hourly_limit));
  response.headers.emplace_back("X-RateLimit-Remaining", std::to_string(*hourly_limit - count));
  response.headers.emplace_back("X-RateLimit-Reset", std::to_string(whole_seconds(reset_)));
  if (!token_expiration.empty())
    response.headers.emplace_back("GitHub-Authentication-Token-Expiration", token_expiration);
  return response;
}

http::Response GitHub::take_write(const http::Request& request, const Target& target) {
  const auto has_had = [&](std::size_t count, Duration span) {
    return writes.size() >= count && writes[writes.size() - count].at > world_.now - span;
  };
  const http::Response response = has_had(80, 1min) || has_had(500, 1h)
                                      ? error_reply(429, "You have exceeded a secondary rate limit.")
                                      : write(world_, request, target);
  writes.push_back({world_.now, request.method + " " + target.path, response.status});
  return loses_answer && loses_answer() ? http::Response{502} : response;
}

// 900 requests and 90 s of response time a minute, and 100 requests at once.
bool GitHub::passes_a_secondary_limit() const {
  const auto has_had = [&](std::size_t count, Duration span) {
    return log.size() >= count && log[log.size() - count].at > world_.now - span;
  };
  return reply_time > 0s && (has_had(std::min<std::size_t>(900, 90s / reply_time), 1min) || has_had(100, reply_time));
}

http::Response GitHub::conditional(const http::Request& request, const Target& target) const {
  http::Response response = route(world_, target);
  if (response.status != 200 || !sends_etags) return response;
  const std::hash<std::string_view> hash;
  const std::string etag =
      fmt::format("W/\"{:x}\"", hash(response.body) ^ hash(http::header(request.headers, "Authorization")));
  if (http::header(request.headers, "If-None-Match") == etag) response = {304};
  response.headers.emplace_back("ETag", etag);
  return response;
}

std::size_t GitHub::count(std::string_view path_end, std::optional<int> status) const {
  return std::ranges::count_if(log, [&](const Logged& entry) {
    return entry.path.ends_with(path_end) && status.value_or(entry.status) == entry.status;
  });
}

void GitHub::fail(std::string part, http::Response reply) {
  fault = [part = std::move(part), reply = std::move(reply)](const Target& target) {
    return contains(target.path, part) ? std::optional(reply) : std::nullopt;
  };
}

}  // namespace runnerwatch::sim
