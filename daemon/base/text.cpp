#include "base/text.h"

#include <algorithm>
#include <numeric>

#include <boost/locale/utf.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

namespace runnerwatch {
namespace {

namespace utf = boost::locale::utf;

char lower_letter(char letter) { return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter + 32) : letter; }

bool steers_display(utf::code_point point) {
  const bool control = point < 0x20 || (point >= 0x7f && point <= 0x9f);
  const bool breaks_or_reorders = (point >= 0x2028 && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);
  const bool marks_direction = point == 0x061c || point == 0x200e || point == 0x200f;
  return control || breaks_or_reorders || marks_direction;
}

}  // namespace

std::string lower(std::string_view text) {
  std::string lowered(text);
  std::ranges::transform(lowered, lowered.begin(), lower_letter);
  return lowered;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view space = " \t\r\n\v\f";
  text.remove_prefix(std::min(text.find_first_not_of(space), text.size()));
  return text.substr(0, text.find_last_not_of(space) + 1);
}

std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

bool equal_ignoring_case(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, lower_letter, lower_letter);
}

bool matches_glob(const std::string& pattern, const std::string& text) {
  // A name with brackets, given as it is, stands for itself.
  return equal_ignoring_case(pattern, text) || fnmatch(pattern.c_str(), text.c_str(), FNM_CASEFOLD) == 0;
}

bool matches_any(const std::vector<std::string>& patterns, const std::string& text) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) { return matches_glob(pattern, text); });
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  constexpr std::size_t compared = 64;
  std::vector<std::size_t> row(std::min(to.size(), compared) + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from.substr(0, compared)) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

std::string printable(std::string_view text, std::string_view for_a_broken_byte) {
  std::string shown;
  for (const char* at = text.begin(); at != text.end();) {
    const char* const start = at;
    const utf::code_point point = utf::utf_traits<char>::decode(at, text.end());
    if (point == utf::illegal || point == utf::incomplete) {
      shown += for_a_broken_byte.empty() ? fmt::format("\\x{:02x}", static_cast<unsigned char>(*start))
                                         : std::string(for_a_broken_byte);
      at = start + 1;
    } else if (point == '\n') {
      shown += "\\n";
    } else if (steers_display(point)) {
      shown += fmt::format("\\u{:04x}", point);
    } else {
      shown.append(start, at);
    }
  }
  return shown;
}

std::string shorten(std::string_view text, std::size_t bytes) {
  constexpr std::string_view ellipsis = "…";
  if (text.size() <= bytes) return std::string(text);
  std::size_t cut = bytes - std::min(bytes, ellipsis.size());
  while (cut > 0 && utf::utf_traits<char>::is_trail(text[cut])) --cut;
  return fmt::format("{}{}", text.substr(0, cut), ellipsis);
}

// MurmurHash64A, with the seed that the keys in a state of format 1 were made with.
std::uint64_t stable_hash(std::string_view text) {
  constexpr std::uint64_t factor = 0xc6a4a7935bd1e995;
  const auto stirred = [](std::uint64_t bits) { return bits ^ (bits >> 47); };
  std::uint64_t hash = 0xc70f6907 ^ (text.size() * factor);
  for (std::size_t start = 0; start < text.size(); start += 8) {
    const std::string_view bytes = text.substr(start, 8);
    std::uint64_t word = 0;
    for (std::size_t n = 0; n < bytes.size(); ++n) word |= std::uint64_t{static_cast<unsigned char>(bytes[n])} << 8 * n;
    hash = (hash ^ (bytes.size() == 8 ? stirred(word * factor) * factor : word)) * factor;
  }
  return stirred(stirred(hash) * factor);
}

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string count_of(std::size_t count, std::string_view one, std::string_view several) {
  return fmt::format("{} {}", count, count == 1 ? one : several);
}

std::string name_some(const std::vector<std::string>& names, std::size_t shown) {
  if (names.empty()) return "";
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < std::min(shown, names.size()); ++i) parts.push_back(shorten(names[i], 100));
  if (names.size() > shown) parts.push_back(fmt::format("{} more", names.size() - shown));
  std::string last = std::move(parts.back());
  parts.pop_back();
  // A pool's name is often a list itself.
  const bool has_commas = std::ranges::any_of(parts, [](const std::string& part) { return contains(part, ","); });
  return parts.empty() ? last : fmt::format("{} and {}", join(parts, has_commas ? "; " : ", "), last);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; start <= text.size(); start += parts.back().size() + 1) {
    parts.emplace_back(text.substr(start, text.find(separator, start) - start));
  }
  return parts;
}

std::string shell_quoted(std::string_view text) {
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyz0123456789_-./:";
  if (!text.empty() && lower(text).find_first_not_of(plain) == std::string::npos) return std::string(text);
  return "'" + join(split(text, '\''), R"('\'')") + "'";
}

}  // namespace runnerwatch
