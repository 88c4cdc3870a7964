#include "cli/questions.h"

#include <poll.h>
#include <unistd.h>

#include "base/text.h"

namespace runnerwatch::cli {
namespace {

// Unbuffered, so that `poll` sees what is left.
std::optional<std::string> next_line() {
  std::string line;
  for (char letter = 0; letter != '\n'; line += letter) {
    if (read(STDIN_FILENO, &letter, 1) != 1) break;
  }
  return line.empty() ? std::nullopt : std::optional(std::string(trim(line)));
}

}  // namespace

std::string ask_line(std::string_view question) {
  fmt::print("{} ", question);
  std::fflush(stdout);
  const auto line = next_line();
  if (!line || isatty(STDIN_FILENO) == 0) fmt::print("\n");
  return line.value_or("");
}

bool ask_yes(std::string_view question) {
  return holds(std::array{"y", "yes"}, lower(ask_line(fmt::format("{} [y/N]", question))));
}

std::optional<std::string> typed_line() {
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  return poll(&input, 1, 0) == 1 ? next_line() : std::nullopt;
}

}  // namespace runnerwatch::cli
