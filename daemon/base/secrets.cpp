#include "base/secrets.h"

#include <algorithm>

namespace runnerwatch {
namespace {

void hide_runs(std::string& message, std::string_view alphabet, std::size_t shortest) {
  for (std::size_t start = message.find_first_of(alphabet); start != std::string::npos;) {
    std::size_t end = std::min(message.find_first_not_of(alphabet, start), message.size());
    const bool is_word = message.find_first_not_of("abcdefghijklmnopqrstuvwxyz", start + 1) >= end;
    if (end - start >= shortest && !is_word) {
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

}  // namespace runnerwatch
