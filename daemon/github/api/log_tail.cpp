#include "github/api/log_tail.h"

#include <fmt/format.h>

#include "base/text.h"

namespace runnerwatch::github {
namespace {

// The usual clean-up is a few kilobytes.
constexpr std::size_t first_bytes = std::size_t{64} << 10;

}  // namespace

std::size_t LogTail::next_start() const {
  return *start_ - std::min(*start_, has_text() ? most_bytes - text_.size() : first_bytes);
}

std::string LogTail::range() const {
  return start_ ? fmt::format("bytes={}-{}", next_start(), *start_ - 1) : "bytes=0-0";
}

bool LogTail::take(const http::Response& response) {
  // From a server that knows no ranges, only a short log's end can be had.
  if (response.status == 200) {
    start_ = 0;
    text_ = response.body;
    return text_.size() < most_bytes;
  }
  const std::string_view given = http::header(response.headers, "Content-Range");
  if (!start_) {
    start_ = parse_number<std::size_t>(given.substr(given.rfind('/') + 1));
    return start_.has_value();
  }
  const std::size_t first = next_start();
  if (!given.starts_with(fmt::format("bytes {}-", first)) || response.body.size() != *start_ - first) return false;
  text_.insert(0, response.body);
  start_ = first;
  return true;
}

std::string_view LogTail::text() const {
  return is_whole() ? text_ : std::string_view(text_).substr(text_.find('\n') + 1);
}

}  // namespace runnerwatch::github
