#include "judge/last_words.h"

#include <algorithm>
#include <array>

#include "base/collections.h"
#include "base/text.h"
#include "judge/rules.h"

namespace runnerwatch::judge {
namespace {

// 0 if no script exited.
int exit_code_in(const std::vector<Said>& lines) {
  constexpr std::string_view start = "Process completed with exit code ";
  for (const Said& said : lines) {
    const std::string_view text = said.line.text();
    if (said.level == Said::Level::error && text.starts_with(start))
      return parse_number<int>(text.substr(start.size(), text.find('.') - start.size())).value_or(-1);
  }
  return 0;
}

// The machine's own files go missing too, so this is no proof.
void take_wrong_request(Reading& reading, const std::vector<Said>& lines) {
  const auto request = std::ranges::find_if(lines, [](const Said& said) {
    return said.level != Said::Level::warning && said.line.has_any(context().wrong_request) &&
           !said.line.has_any(context().no_finding) && !said.line.has_any(context().machines_own);
  });
  if (request == lines.end()) return;
  reading.cause = "job_failed";
  reading.quote = request->line.text();
}

// A script that ends with a usual code, and says nothing, stays the job's.
void take_unknown_error(Reading& reading, const std::vector<Said>& lines) {
  const int code = exit_code_in(lines);
  const auto last_words = std::ranges::find_if(lines, [&](const Said& said) {
    if (code == 0 && said.level == Said::Level::error) return !said.line.text().empty();
    return said.level == Said::Level::output && contains(said.line.text(), " ") && !said.line.has("^ ##[");
  });
  const auto error = std::find_if(last_words, lines.end(), [&](const Said& said) {
    return said.level == last_words->level && said.line.has_any(context().error);
  });
  if (last_words != lines.end()) reading.quote = (error == lines.end() ? last_words : error)->line.text();
  if (last_words != lines.end() || !holds(std::array{0, 1, 2, 101, 127}, code)) reading.cause = "unknown_error";
}

}  // namespace

void take_code_of_curl(Reading& reading, const std::vector<Said>& lines, bool runs_curl) {
  const auto says = [&](const Phrases& phrases) {
    return std::ranges::any_of(lines, [&](const Said& said) { return said.line.has_any(phrases); });
  };
  if (!(runs_curl || says({"curl ", "download"})) || says(context().local_host)) return;
  const int code = exit_code_in(lines);
  if (code == 6) reading.cause = "dns_failed";
  if (holds(std::array{16, 18, 35, 55, 56, 92}, code)) reading.cause = "network_failed";
  // A server that the job starts gives these too.
  if (holds(std::array{7, 22, 28, 52}, code)) reading.cause = "connection_failed";
  if (reading.cause.empty()) return;
  reading.weight = Reading::Weight::hint;
  reading.quote = "Process completed with exit code " + std::to_string(code) + ".";
}

void take_last_words(Reading& reading, const std::vector<Said>& lines) {
  take_wrong_request(reading, lines);
  if (reading.cause.empty()) take_unknown_error(reading, lines);
}

}  // namespace runnerwatch::judge
