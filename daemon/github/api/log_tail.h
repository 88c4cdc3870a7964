#pragma once

#include "http/message.h"

namespace runnerwatch::github {

// Reads a log backwards by range, up to a limit. Its store takes no range that counts from the end.
class LogTail {
 public:
  static constexpr std::size_t most_bytes = std::size_t{512} << 10;

  // The `Range` of the next request.
  std::string range() const;
  // Whether the reply was of use.
  bool take(const http::Response& response);

  // Whole lines.
  std::string_view text() const;
  bool has_text() const { return !text_.empty(); }
  bool is_whole() const { return start_ == 0; }
  bool is_full() const { return text_.size() >= most_bytes; }

 private:
  std::size_t next_start() const;

  std::optional<std::size_t> start_;  // Of the text within the log. At first that is the log's length.
  std::string text_;
};

}  // namespace runnerwatch::github
