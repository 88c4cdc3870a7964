#include "cli/terminal.h"

#include <array>
#include <cstdlib>

#include <fmt/format.h>
#include <unistd.h>

#include "base/json_line.h"
#include "base/text.h"
#include "base/time.h"

namespace runnerwatch::cli {

bool stdout_is_terminal() { return isatty(STDOUT_FILENO) == 1; }

void complain(std::string_view message) { fmt::print(stderr, "runnerwatch: {}\n", printable(message)); }

int fail(int code, std::string_view message) {
  complain(message);
  return code;
}

int print_json(const boost::json::object& document) {
  fmt::print("{}", json_line(document));
  return 0;
}

Style Style::of_stdout() {
  const char* no_colour = std::getenv("NO_COLOR");
  return {stdout_is_terminal() && (!no_colour || *no_colour == '\0')};
}

std::string Style::paint(Tone tone, std::string_view text) const {
  constexpr std::array codes{"1;32", "1;33", "1;31", "1", "2"};
  return colour ? fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(tone)), text) : std::string(text);
}

std::string table(const Rows& rows, const Style& style) {
  const auto shown = [](const std::string& cell) { return shorten(printable(cell), 100); };
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], shown(row[i]).size());
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) line += fmt::format("{:<{}}", shown(row[i]), widths[i] + 2);
    line.erase(line.find_last_not_of(' ') + 1);
    text += (text.empty() ? style.paint(Tone::heading, line) : line) + "\n";
  }
  return text;
}

void Progress::show(std::string_view text) {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_ || isatty(STDERR_FILENO) != 1) return;
  fmt::print(stderr, "\r{}\x1b[K", text);
  shown_ = true;
  next_ = now + 100ms;
}

void Progress::clear() {
  if (shown_) fmt::print(stderr, "\r\x1b[K");
  shown_ = false;
}

}  // namespace runnerwatch::cli
