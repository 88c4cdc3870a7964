#include "judge/own_error.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "base/collections.h"
#include "base/text.h"
#include "judge/rules.h"

namespace runnerwatch::judge {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view digits = "0123456789";
// Further into a line, a position is where a message was logged.
constexpr std::size_t words_before_a_position = 3;
// Python prints a frame's code, and marks under it, between the frame and the exception.
constexpr std::size_t lines_after_a_frame = 4;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_number(std::string_view word) { return !word.empty() && std::ranges::all_of(word, is_digit); }

// "error" of "error(s).", and "12" of "(12".
std::string_view without_marks(std::string_view word) {
  word.remove_prefix(std::min(word.find_first_not_of("([\"'"), word.size()));
  return word.substr(0, word.find_first_of("(),.;!]"));
}

// "a.go:12:3", "a.cs(12,3)" or "A.java:[12,3]", but not a logger's "a.cc:12]" or "app:a.py:12".
bool is_position(std::string_view word) {
  const std::size_t end = word.find_first_of(":(", word.rfind('.'));
  if (end == std::string_view::npos || contains(word, "://")) return false;
  const std::string_view file = word.substr(0, end);
  std::string_view place = word.substr(end + 1);
  if (place.starts_with('[')) place.remove_prefix(1);
  if (place.empty() || !is_digit(place.front())) return false;
  const bool is_a_loggers =
      (word.ends_with(']') && !contains(word, ",")) || file.find(':', 2) != std::string_view::npos;
  return !is_a_loggers && holds(context().source_endings, file.substr(file.rfind('.') + 1));
}

// Linters that name the file once then write "12:3 error".
bool gives_a_position(const Words& words) {
  const auto parts = split(words.front(), ':');
  if (words.size() > 1 && words[1] == "error" && parts.size() == 2 && std::ranges::all_of(parts, is_number))
    return true;
  return std::ranges::any_of(words | std::views::take(words_before_a_position), is_position);
}

// "3 failed" or "Failures: 3", but not "0 failed", "503 error" or "3 failed attempts".
bool counts_failures(const Words& words) {
  constexpr std::array nouns{"failed",  "failing",  "failure",   "failures",   "errors", "problem", "problems",
                             "offense", "offenses", "violation", "violations", "issue",  "issues",  "vulnerabilities"};
  constexpr std::array labels{"failed:", "failures:"};
  constexpr std::array of_other_things{"attempts", "attempt", "occurred:", "occurred", "with", "to"};
  const auto is_count = [](std::string_view word) { return is_number(word) && word != "0"; };
  for (std::size_t at = 0; at + 1 < words.size(); ++at) {
    const std::string_view word = without_marks(words[at]);
    const std::string_view next = without_marks(words[at + 1]);
    if (holds(labels, word) && is_count(next) && next.size() < 3) return true;
    if (at + 2 < words.size() && holds(of_other_things, words[at + 2])) continue;
    const bool is_one_error = word == "1" && next == "error";
    if (is_count(word) && words[at].ends_with(word) && (holds(nouns, next) || is_one_error)) return true;
  }
  return false;
}

// "KeyError: 'x'", under a frame that is not a library's.
bool ends_an_own_traceback(const Words& words, std::span<const Line> before) {
  if (!words.front().ends_with("error:") && !words.front().ends_with("exception:")) return false;
  const auto near = before.first(std::min(before.size(), lines_after_a_frame));
  const auto frame = std::ranges::find_if(near, [](const Line& each) { return each.has("^ file \"*\", line "); });
  return frame != near.end() && !frame->has_any(context().others_code);
}

// "12:00:03.5", "(3.2s)", "0x7ffd10" or "10.0.0.5:443".
bool differs_each_run(std::string_view word) {
  constexpr std::array units{"s", "ms", "us", "µs", "ns", "m", "min", "sec", "secs", "seconds"};
  if (contains(word, "0x")) return true;
  const std::size_t first = word.find_first_of(digits);
  if (first == std::string_view::npos || word.find_first_not_of("([#=") != first) return false;
  if (holds(units, without_marks(word.substr(word.find_last_of(digits) + 1)))) return true;
  return std::ranges::count(word, ':') >= 2 || std::ranges::count(word, '-') >= 2 ||
         std::ranges::count(word, '.') >= 3 || word.starts_with('#');
}

Words words_of(const Line& line) {
  Words words = split(lower(line.text()), ' ');
  std::erase(words, "");
  return words;
}

}  // namespace

Proof proof_in(const Line& line, std::span<const Line> before) {
  if (line.has_any(context().own_error)) return Proof::plain;
  const Words words = words_of(line);
  if (words.empty() || line.has_any(context().no_finding)) return Proof::none;
  if (line.has_any(context().finding) || ends_an_own_traceback(words, before)) return Proof::finding;
  if (gives_a_position(words) && !line.has_any(context().others_code)) return Proof::finding;
  return line.has_any(context().check_summary) || counts_failures(words) ? Proof::summary : Proof::none;
}

std::uint64_t hash_of_error(const Line& line) {
  const Words words = words_of(line);
  std::string lasting;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const bool has_a_unit = at + 1 < words.size() && differs_each_run(words[at] + words[at + 1]) &&
                            words[at + 1].find_first_of(digits) == std::string::npos;
    if (!has_a_unit && !differs_each_run(words[at])) lasting += words[at] + " ";
  }
  return std::max<std::uint64_t>(stable_hash(lasting), 1);
}

}  // namespace runnerwatch::judge
