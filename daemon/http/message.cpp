#include "http/message.h"

#include <algorithm>
#include <cstdint>

#include "base/text.h"

namespace runnerwatch::http {

std::string_view header(const Headers& headers, std::string_view name) {
  for (const auto& [key, value] : headers) {
    if (equal_ignoring_case(key, name)) return value;
  }
  return {};
}

std::optional<Duration> retry_after(const Response& response, Time now) {
  const std::string value(header(response.headers, "Retry-After"));
  std::optional<Duration> wait;
  if (const auto seconds = parse_number<std::uint32_t>(value)) {
    wait = std::chrono::seconds{*seconds};
  } else if (const auto until = parse_http_date(value)) {
    wait = *until - parse_http_date(std::string(header(response.headers, "Date"))).value_or(now);
  }
  if (!wait) return std::nullopt;
  // One wrong header must not stop the daemon for days.
  return std::clamp<Duration>(*wait, 1s, 1h);
}

std::optional<std::string> next_link(const Response& response) {
  std::string_view rest = header(response.headers, "Link");
  while (true) {
    const std::size_t open = rest.find('<');
    const std::size_t close = rest.find('>', open);
    if (close == std::string_view::npos) return std::nullopt;
    const std::string_view target = rest.substr(open + 1, close - open - 1);
    rest.remove_prefix(close);
    const std::string_view parameters = rest.substr(0, rest.find('<'));
    if (contains(parameters, R"(rel="next")") || contains(parameters, "rel=next")) return std::string(target);
  }
}

}  // namespace runnerwatch::http
