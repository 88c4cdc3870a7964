#include "base/secrets.h"

#include <algorithm>

#include "base/text.h"

namespace runnerwatch {
namespace {

// Its first letter may be a capital.
bool is_word(std::string_view run) {
  return run.find_first_not_of("abcdefghijklmnopqrstuvwxyz", 1) == std::string_view::npos;
}

void hide_runs(std::string& message, std::string_view alphabet, std::size_t shortest) {
  for (std::size_t start = message.find_first_of(alphabet); start != std::string::npos;) {
    std::size_t end = std::min(message.find_first_not_of(alphabet, start), message.size());
    if (end - start >= shortest && !is_word(std::string_view(message).substr(start, end - start))) {
      message.replace(start, end - start, "***");
      end = start;
    }
    start = message.find_first_of(alphabet, end);
  }
}

}  // namespace

std::string without_secrets(std::string message) {
  // Every token and key, and the end of a Slack URL, has such a run. A ping's URL ends in a UUID.
  hide_runs(message, "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", 20);
  hide_runs(message, "0123456789abcdef-", 36);
  return message;
}

std::string excerpt_without_secrets(std::string_view text, std::size_t bytes) {
  return shorten(without_secrets(shorten(text, 1000)), bytes);
}

}  // namespace runnerwatch
