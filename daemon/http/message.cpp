#include "http/message.h"

#include <algorithm>

#include "base/text.h"

namespace runnerwatch::http {

namespace {

std::optional<std::string> next_among(std::string_view links) {
  while (true) {
    const std::size_t open = links.find('<');
    const std::size_t close = links.find('>', open);
    if (close == std::string_view::npos) return std::nullopt;
    const std::string_view target = links.substr(open + 1, close - open - 1);
    links.remove_prefix(close);
    const std::string_view parameters = links.substr(0, links.find('<'));
    if (contains(parameters, R"(rel="next")") || contains(parameters, "rel=next")) return std::string(target);
  }
}

}  // namespace

std::string_view without_query(std::string_view url) { return url.substr(0, url.find('?')); }

std::string_view query_of(std::string_view url) {
  return url.substr(std::min(without_query(url).size() + 1, url.size()));
}

std::string_view header(const Headers& headers, std::string_view name) {
  for (const auto& [key, value] : headers) {
    if (equal_ignoring_case(key, name)) return value;
  }
  return {};
}

std::optional<Time> date_of(const Response& response) {
  return parse_http_date(std::string(header(response.headers, "Date")));
}

bool holds_markup(const Response& response) { return trim(response.body).starts_with('<'); }

std::optional<Duration> retry_after(const Response& response, Time now) {
  const std::string value(header(response.headers, "Retry-After"));
  std::optional<Duration> wait;
  if (const auto seconds = parse_number<std::uint32_t>(value)) {
    wait = std::chrono::seconds{*seconds};
  } else if (const auto until = parse_http_date(value)) {
    wait = *until - date_of(response).value_or(now);
  }
  if (!wait) return std::nullopt;
  // One wrong header must not stop the daemon for days.
  return std::clamp<Duration>(*wait, 1s, 1h);
}

std::optional<std::string> next_link(const Response& response) {
  // A proxy may put each link in a header of its own.
  for (const auto& [name, value] : response.headers) {
    if (auto target = equal_ignoring_case(name, "Link") ? next_among(value) : std::nullopt) return target;
  }
  return std::nullopt;
}

}  // namespace runnerwatch::http
