#include "notify/receiver.h"

#include <boost/json/serialize.hpp>
#include <fmt/format.h>

namespace runnerwatch::notify {

Outcome Receiver::judge(const http::Response& response, const Batch& /*batch*/) {
  // Anyone's endpoint may answer with a page.
  return response.status / 100 == 2 ? Outcome{}
                                    : outcome_for(response, "it", "check its url, and any secret that it expects");
}

Outcome outcome_for(const http::Response& response, std::string_view who, std::string_view remedy,
                    std::string_view detail) {
  const int status = response.status;
  if (status / 100 == 2 && http::holds_markup(response))
    return {Outcome::Kind::retry, fmt::format("a web page answered in place of {}; check the URL, and any proxy", who)};
  if (status / 100 == 2) return {};
  const std::string reason =
      fmt::format("{} answered {}{}", who, status, detail.empty() ? "" : fmt::format(" ({})", detail));
  if (status == 408 || status == 425 || status == 429 || status >= 500) return {Outcome::Kind::retry, reason};
  return {Outcome::Kind::refused,
          fmt::format("{}; {}", reason, status / 100 == 3 ? "give the address that it redirects to" : remedy)};
}

http::Request post_json(std::string url, const boost::json::value& body, http::Headers headers) {
  headers.emplace_back("Content-Type", "application/json");
  return {"POST", std::move(url), std::move(headers), boost::json::serialize(body)};
}

}  // namespace runnerwatch::notify
