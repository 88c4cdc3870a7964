#include <future>

#include <fmt/format.h>

#include "base/text.h"
#include "soak/soak.h"

namespace {

bool report(const char* title, const runnerwatch::soak::Outcome& outcome) {
  fmt::print("{}: {}\n{}", title, outcome.errors.empty() ? "passed" : "FAILED", outcome.figures);
  for (const std::string& error : outcome.errors) fmt::print("  ! {}\n", error);
  return outcome.errors.empty();
}

}  // namespace

// soak OPTIMISED SANITIZED LIBFAKETIME MINUTES, or soak month
int main(int argc, char** argv) try {
  using namespace runnerwatch;
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words == std::vector<std::string>{"month"}) return report("A simulated month", soak::month()) ? 0 : 1;
  const auto minutes = parse_number<unsigned>(words.size() == 4 ? words[3] : "");
  if (!minutes) {
    fmt::print(stderr, "Usage: ./dev soak [MINUTES], or ./dev soak month\n");
    return 64;
  }
  fmt::print(stderr, "Soaking both builds for {} minutes\n", *minutes);
  auto sanitized = std::async(std::launch::async, soak::bad_day, words[1], true, words[2], *minutes * 1min);
  const bool passed = report("The optimised program", soak::bad_day(words[0], false, words[2], *minutes * 1min));
  return report("The sanitized program", sanitized.get()) && passed ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "soak: %s\n", error.what());
  return 70;
}
