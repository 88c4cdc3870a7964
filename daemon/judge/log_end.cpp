#include "judge/log_end.h"

#include <algorithm>
#include <array>
#include <span>

#include "base/text.h"

namespace runnerwatch::judge {
namespace {

constexpr std::size_t most_lines = 100;
// "2026-03-02T09:00:00", which sorts as text.
constexpr std::size_t second_bytes = 19;

// What one step printed, or one part of a composite action.
struct Section {
  std::vector<std::string_view> lines;
  std::string_view ended;
  bool has_error = false;
  bool cleans_up = false;
};

std::string second_of(Time time) { return iso_time(time).substr(0, second_bytes); }

// Empty if the line has none, as the rest of a message of several lines.
std::string_view take_time(std::string_view& line) {
  const std::string_view word = line.substr(0, line.find(' '));
  if (word.size() <= second_bytes || !word.ends_with('Z') || word[10] != 'T') return {};
  line.remove_prefix(std::min(word.size() + 1, line.size()));
  return word.substr(0, second_bytes);
}

bool begins_clean_up(std::string_view line) {
  constexpr std::array starts{"Post job cleanup.", "Cleaning up orphan processes", "Stop and remove container:",
                              "Print service container logs:", "A job completed hook has been configured"};
  return std::ranges::any_of(starts, [&](const char* start) { return line.starts_with(start); });
}

std::vector<Section> sections_of(std::string_view log) {
  std::vector<Section> sections(1);
  bool quotes_the_script = false;
  while (!log.empty()) {
    std::string_view line = log.substr(0, log.find('\n'));
    log.remove_prefix(std::min(line.size() + 1, log.size()));
    const std::string_view time = take_time(line);
    const bool begins_step = line.starts_with("##[group]Run ");
    if (begins_step || begins_clean_up(line)) sections.push_back({.cleans_up = !begins_step});
    Section& section = sections.back();
    if (!time.empty()) section.ended = time;
    const bool is_error = line.starts_with("##[error]");
    section.has_error = section.has_error || is_error;
    quotes_the_script = begins_step || (quotes_the_script && !is_error && !line.starts_with("##[endgroup]"));
    if (!quotes_the_script && !trim(line).empty()) section.lines.push_back(line);
  }
  return sections;
}

LogEnd end_of(const Section& section, bool is_certain) {
  const auto last = std::span(section.lines).last(std::min(section.lines.size(), most_lines));
  return {{last.begin(), last.end()}, is_certain};
}

}  // namespace

LogEnd end_of_step(std::string_view tail, const FailedStep& step) {
  std::vector<Section> sections = sections_of(tail);
  const std::string first = second_of(step.started);
  const std::string nearly_last = second_of(step.ended - 1s);
  const std::string last = second_of(step.ended + 1s);
  const std::string far_later = second_of(step.ended + one_day);
  const auto is_after_it = [&](const Section& each) { return each.ended > last && each.ended < far_later; };
  const auto is_outside_it = [&](const Section& each) { return each.ended < first || each.ended > last; };
  // Where the times tell nothing, the order does.
  std::erase_if(sections, is_after_it);
  const bool is_timed = !std::ranges::all_of(sections, is_outside_it);
  if (is_timed) std::erase_if(sections, is_outside_it);

  // The next step can fail in the same second.
  const Section* failed = nullptr;
  for (const Section& each : sections) {
    if (each.has_error && !(is_timed && failed && failed->ended >= nearly_last)) failed = &each;
  }
  if (failed) return end_of(*failed, true);

  // An action that crashes prints no error line.
  if ((stage_of(step.name) & (cleanup | hook)) != 0 && !comes_before_own_steps(step.name)) {
    const auto post = std::ranges::find_if(sections, &Section::cleans_up);
    return post == sections.end() ? LogEnd{} : end_of(*post, false);
  }
  std::erase_if(sections, [](const Section& each) { return each.cleans_up || each.lines.empty(); });
  return sections.empty() ? LogEnd{} : end_of(sections.back(), false);
}

}  // namespace runnerwatch::judge
