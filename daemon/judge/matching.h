#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace runnerwatch::judge {

// Phrases in lower case, where * stands for any text and 5xx for a server's error status. A line begins with "^ " and
// ends in a space.
using Phrases = std::vector<std::string_view>;

// One line of output, as phrases are looked for in it: without colours, in lower case and with single spaces.
class Line {
 public:
  explicit Line(std::string_view text);

  bool has(std::string_view wording) const;
  bool has_any(const Phrases& phrases) const;
  // As it was written, without colours.
  const std::string& text() const { return text_; }

 private:
  std::string text_;
  std::string folded_;
};

}  // namespace runnerwatch::judge
