#include "judge/matching.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace runnerwatch::judge {
namespace {

// Maven gives its reason after some 500 bytes.
constexpr std::size_t longest_line = 1500;

std::string without_colours(std::string_view text) {
  std::string plain;
  for (std::size_t start = text.find("\x1b["); start != std::string_view::npos; start = text.find("\x1b[")) {
    plain += text.substr(0, start);
    text.remove_prefix(std::min(text.find_first_not_of("0123456789;", start + 2), text.size() - 1) + 1);
  }
  return plain += text;
}

void fold_server_errors(std::string& line) {
  const auto is_apart = [&](std::size_t at) { return std::isalnum(static_cast<unsigned char>(line[at])) == 0; };
  for (const char* status : {"500", "502", "503", "504", "520", "522", "524"}) {
    for (std::size_t at = line.find(status); at != std::string::npos; at = line.find(status, at + 1)) {
      if (is_apart(at - 1) && is_apart(at + 3)) line.replace(at, 3, "5xx");
    }
  }
}

}  // namespace

Line::Line(std::string_view text) : text_(trim(without_colours(shorten(text, longest_line)))), folded_("^ ") {
  for (const char letter : lower(text_) + " ") {
    const bool is_space = std::isspace(static_cast<unsigned char>(letter)) != 0;
    if (!is_space || folded_.back() != ' ') folded_ += is_space ? ' ' : letter;
  }
  fold_server_errors(folded_);
}

bool Line::has(std::string_view wording) const {
  for (std::size_t at = 0; !wording.empty();) {
    const std::string_view part = wording.substr(0, wording.find('*'));
    at = folded_.find(part, at);
    if (at == std::string::npos) return false;
    at += part.size();
    wording.remove_prefix(std::min(part.size() + 1, wording.size()));
  }
  return true;
}

bool Line::has_any(const Phrases& phrases) const {
  return std::ranges::any_of(phrases, [&](std::string_view wording) { return has(wording); });
}

}  // namespace runnerwatch::judge
