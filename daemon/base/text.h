#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace runnerwatch {

std::string lower(std::string_view text);
std::string_view trim(std::string_view text);
// Some editors begin a file in UTF-8 with one.
std::string_view without_byte_order_mark(std::string_view text);
bool contains(std::string_view text, std::string_view part);
bool equal_ignoring_case(std::string_view left, std::string_view right);
// Shell-style, with * and ?, ignoring case.
bool matches_glob(const std::string& pattern, const std::string& text);
bool matches_any(const std::vector<std::string>& patterns, const std::string& text);
// How many letters must be added, dropped or changed, among the first 64.
std::size_t edit_distance(std::string_view from, std::string_view to);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
std::vector<std::string> split(std::string_view text, char separator);
// As one word of a shell command.
std::string shell_quoted(std::string_view text);

// One line of valid UTF-8 that can't steer a terminal: control characters and broken bytes become escapes.
std::string printable(std::string_view text, std::string_view for_a_broken_byte = "");

// At most `bytes` long, ending in an ellipsis if it was cut, and never cut inside a character.
std::string shorten(std::string_view text, std::size_t bytes);

// The same with every compiler and machine, so it may be stored.
std::uint64_t stable_hash(std::string_view text);

// "1 job", "3 jobs"
std::string count_of(std::size_t count, std::string_view noun);
// "1 job has", "3 jobs have"
std::string count_of(std::size_t count, std::string_view one, std::string_view several);

// "a", "a and b", "a, b and 7 more"
std::string name_some(const std::vector<std::string>& names, std::size_t shown = 5);

template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return value;
}

}  // namespace runnerwatch
